//! What machine code calls in Rust, other than the interpreter's handlers. `None` is a throw unless said otherwise.

use std::cell::Cell;

use smallblock_bytecode::SuspendReason;
use smallblock_vm::cache::{self, ElementSite, Plan, StoreMode, site};
use smallblock_vm::cell::{Gc, Header};
use smallblock_vm::coroutine::Coroutine;
use smallblock_vm::frame::Frame;
use smallblock_vm::interpreter::ForIn;
use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::{
    Array, Function, JsString, Object, PropertyKey, Record, Value, Vm, error, function, gc, interpreter, number,
    operators,
};
use smallblock_vm::{generator, iterator};

pub extern "C" fn call_native(vm: &mut Vm, frame: Frame) -> Option<Value> {
    function::call_native(vm, frame).ok()
}

pub extern "C" fn limit_reached(vm: &mut Vm) -> Option<Value> {
    Err(vm.limit_reached()).ok()
}

pub extern "C" fn poll(vm: &mut Vm) -> Option<Value> {
    vm.poll().ok().map(|()| Value::UNDEFINED)
}

pub extern "C" fn load(vm: &mut Vm, receiver: Value, key: Value, site: &Cell<Plan>) -> Option<Value> {
    site::load(vm, site, receiver, PropertyKey::from_raw(key)).ok()
}

pub extern "C" fn store(
    vm: &mut Vm,
    receiver: Value,
    key: Value,
    site: &Cell<Plan>,
    value: Value,
    mode: StoreMode,
) -> Option<Value> {
    site::store(vm, site, receiver, PropertyKey::from_raw(key), value, mode).ok().map(|()| value)
}

pub extern "C" fn load_element(vm: &mut Vm, receiver: Value, key: Value, site: &ElementSite) -> Option<Value> {
    cache::load_element(vm, site, receiver, key).ok()
}

pub extern "C" fn store_element(
    vm: &mut Vm,
    receiver: Value,
    key: Value,
    site: &ElementSite,
    value: Value,
    mode: StoreMode,
) -> Option<Value> {
    cache::store_element(vm, site, receiver, key, value, mode).ok().map(|()| value)
}

pub extern "C" fn add(vm: &mut Vm, left: Value, right: Value) -> Option<Value> {
    match left.as_string().zip(right.as_string()) {
        Some((left, right)) => left.concat(vm, right).ok().map(Value::from),
        None => operators::Arithmetic::Add.apply(vm, left, right).ok(),
    }
}

pub extern "C" fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Option<Value> {
    operators::instance_of(vm, value, constructor).ok().map(Value::from)
}

pub extern "C" fn instance_for(vm: &mut Vm, callee: Value, new_target: Value) -> Option<Value> {
    let constructor = callee.as_constructor().ok_or_else(|| error::not_constructor(vm, callee)).ok()?;
    function::instance_for(vm, constructor, new_target.as_object().unwrap_or(*constructor)).ok()
}

pub extern "C" fn apply(vm: &mut Vm, callee: Value, this: Value, arguments: Array) -> Option<Value> {
    callee.apply(vm, this, arguments).ok()
}

pub extern "C" fn new_coroutine(vm: &mut Vm, function: Function) -> Option<Record> {
    generator::new_coroutine(vm, function).ok().map(|coroutine| coroutine.0)
}

pub extern "C" fn step_generator(vm: &mut Vm, record: Record) -> Option<Value> {
    IteratorRecord(record).step_generator(vm).ok().map(|step| step.unwrap_or(Value::HOLE))
}

pub extern "C" fn suspended(vm: &mut Vm, coroutine: Record, is_await: Value, value: Value) -> Option<Value> {
    let reason = if is_await == Value::TRUE { SuspendReason::Await } else { SuspendReason::Start };
    generator::suspended(vm, Coroutine(coroutine), reason, value).ok()
}

pub extern "C" fn resolve(vm: &mut Vm, coroutine: Record, value: Value) -> Option<Value> {
    generator::settle(vm, Coroutine(coroutine), Ok(value)).ok()
}

pub extern "C" fn clamp_to_byte(number: f64) -> f64 {
    number.clamp(0.0, 255.0).round_ties_even()
}

pub extern "C" fn to_string(vm: &mut Vm, value: Value) -> Option<Value> {
    value.to_js_string(vm).ok().map(Value::from)
}

pub extern "C" fn has(vm: &mut Vm, receiver: Value, key: Value) -> Option<Value> {
    cache::has_element(vm, receiver, key).ok().map(Value::from)
}

// These are called as `Native::quick` is.

/// Joins two strings, or a string and a number.
pub extern "C" fn concatenate(vm: &mut Vm, left: Value, right: Value) -> Option<Value> {
    let text =
        |vm: &mut Vm, value: Value| value.as_string().or_else(|| Some(number::to_string(vm, value.as_number()?)));
    (left.is_string() || right.is_string()).then_some(())?;
    let (left, right) = (text(vm, left)?, text(vm, right)?);
    (left.len() + right.len() <= JsString::MAX_LENGTH).then(|| left.concat(vm, right).ok().map(Value::from))?
}

pub extern "C" fn concatenate_all(vm: &mut Vm, first: Frame, count: usize) -> Option<Value> {
    let pieces = first.values(0, count);
    let length = || pieces.iter().filter_map(|piece| piece.as_string()).map(JsString::len).sum::<usize>();
    let joined = JsString::concat_short(vm, pieces);
    joined
        .or_else(|| (length() <= JsString::MAX_LENGTH).then(|| JsString::concat_all(vm, pieces).ok())?)
        .map(Value::from)
}

/// Given the callee and then the arguments.
pub extern "C" fn new_arguments(vm: &mut Vm, first: Frame, count: usize) -> Option<Value> {
    Some(interpreter::new_arguments(vm, first.slot(0).cast()?, first.values(1, count - 1)))
}

pub extern "C" fn new_rest(vm: &mut Vm, first: Value) -> Option<Array> {
    Some(interpreter::new_rest(vm, first.as_int()? as usize))
}

pub extern "C" fn has_private(vm: &mut Vm, object: Value, name: Value) -> Option<Value> {
    cache::shared::has_quickly(vm, object.as_object()?, PropertyKey::from_raw(name), true).map(Value::from)
}

/// An array of holes, unless it would be a long one.
pub extern "C" fn array_of_length(vm: &mut Vm, length: Value) -> Option<Value> {
    const LONGEST: i32 = 4096;
    let (length, array) = (length.as_int().filter(|it| (0..=LONGEST).contains(it))?, Array::new(vm));
    if length > 0 {
        array.make_storage(vm, length as usize);
        array.set_length(vm, length as u32);
    }
    Some(array.into())
}

pub extern "C" fn text_of(vm: &mut Vm, value: Value) -> Option<Value> {
    value.as_string().or_else(|| Some(number::to_string(vm, value.as_number()?))).map(Value::from)
}

pub extern "C" fn step_builtin(vm: &mut Vm, record: Record) -> Option<Value> {
    IteratorRecord(record).step_builtin(vm)
}

/// The address of a key and its value, which are to be read at once, or the hole.
pub extern "C" fn step_entries(vm: &mut Vm, record: Record) -> u64 {
    let Some(entry) = IteratorRecord(record).step_entries(vm) else { return 0 };
    entry.map_or(Value::HOLE.bits(), |entry| {
        vm.pair = entry;
        (&raw const vm.pair) as u64
    })
}

pub extern "C" fn character_at(vm: &mut Vm, text: JsString, index: Value) -> Option<JsString> {
    let text = text.flat(vm).ok()?;
    iterator::character_at(vm, &text, index.as_int()? as usize)
}

/// `bind`, given the target, `this` and the arguments.
pub extern "C" fn bind(vm: &mut Vm, first: Frame, count: usize) -> Option<Function> {
    let captures = first.values(0, count);
    let target = captures[0].cast::<Function>().filter(|target| target.has_original_properties(vm))?;
    Some(target.bind_lazily(vm, vm.library.bound_function, captures))
}

/// The rest of an array that is being walked by index, if it has no holes.
pub extern "C" fn rest_of_array(vm: &mut Vm, array: Value, start: Value) -> Option<Array> {
    let (array, start) = (array.cast::<Array>()?, start.as_int()? as usize);
    let range = start..array.length() as usize;
    array.dense(vm).get(range.clone())?.iter().all(|it| !it.is_hole()).then(|| array.slice(vm, range))
}

/// The order of two strings, as -1, 0 or 1.
pub extern "C" fn compare_strings(vm: &mut Vm, left: Value, right: Value) -> Option<Value> {
    Some(Value::int(left.as_string()?.compare(vm, right.as_string()?) as i32))
}

pub extern "C" fn open_keys(vm: &mut Vm, subject: Value) -> Option<Record> {
    ForIn::open_quickly(vm, subject)
}

pub extern "C" fn next_key(vm: &mut Vm, state: Record) -> Option<Value> {
    ForIn::step_quickly(vm, state)
}

// The rest are called from the middle of an operation. They run no script and do not throw.

pub extern "C" fn remember(vm: &mut Vm, owner: Gc<Header>, young: Gc<Header>) {
    gc::remember(vm, owner, young);
}

pub extern "C" fn allocate(vm: &mut Vm, size: usize) -> usize {
    gc::allocate_slowly(vm, size)
}

/// Flattens the rope, unless the heap has no room for that.
pub extern "C" fn unit_of_rope(vm: &mut Vm, rope: JsString, index: u32) -> usize {
    rope.unit_at(vm, index as usize).map_or(0, usize::from)
}

pub extern "C" fn string_from_unit(vm: &mut Vm, unit: usize) -> JsString {
    JsString::from_unit(vm, unit as u16)
}

pub extern "C" fn reserve_slots(vm: &mut Vm, object: Object, index: usize) {
    object.reserve_slots(vm, index);
}

/// Makes room for a dense element, unless it lies too far past the others.
pub extern "C" fn reserve_element(vm: &mut Vm, array: Array, index: usize) -> usize {
    const LONGEST_GAP: usize = 1024;
    const FIRST_CAPACITY: usize = 5;
    if array.capacity() == 0 && index < FIRST_CAPACITY {
        array.make_storage(vm, FIRST_CAPACITY);
        return 1;
    }
    let is_near = index < Array::MAX_CAPACITY.min(array.capacity() + LONGEST_GAP);
    (is_near && array.reserve(vm, index + 1).is_ok()).into()
}

pub extern "C" fn strict_equals(vm: &mut Vm, left: Value, right: Value) -> usize {
    operators::strict_equals(vm, left, right).into()
}

pub extern "C" fn to_boolean(_: &mut Vm, value: Value) -> usize {
    value.to_boolean().into()
}

pub extern "C" fn truncate(_: &mut Vm, bits: u64) -> usize {
    smallblock_vm::number::to_int32(f64::from_bits(bits)) as u32 as usize
}

/// The int32 that a number equals, or else `undefined`.
pub extern "C" fn switch_index(_: &mut Vm, value: Value) -> Value {
    let int = value.as_number().and_then(|number| Value::number(number + 0.0).as_int());
    int.map_or(Value::UNDEFINED, Value::int)
}
