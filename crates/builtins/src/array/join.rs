//! Methods that turn an array into a string.

use smallblock_vm::library::{Base, Definition, Native};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Chars, Completion, Intrinsic, JsString, Object, StringBuilder, Value, Vm, gc, names};

use super::like::{self, ArrayLike};
use crate::object;

pub static TO_STRING: Definition = Definition {
    base: Base::Function(Native::new("toString", 0, to_string)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

/// The arrays that are being joined, each kept alive by its call. One that contains itself shows there as empty.
#[derive(Default)]
struct InProgress(Vec<Object>);

impl Payload for InProgress {}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let this = like::this_object(vm, call)?.value();
    let join = this.get(vm, names::join())?;
    if join.is_callable() { join.call(vm, this, &[]) } else { object::to_string(vm, this) }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.join>
pub fn join(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let separator = call.arg(0).defined().map_or(Ok(names::character(b',')), |it| it.to_js_string(vm))?;
    if let Some(joined) = join_strings(vm, this, separator) {
        return joined.map(Value::from);
    }
    join_with(vm, this, separator, |vm, text, element| {
        match element.as_int() {
            Some(integer) => text.push_chars(Chars::Latin1(itoa::Buffer::new().format(integer).as_bytes())),
            None => element.to_js_string(vm).map(|shown| text.push_string(vm, shown))?,
        }
        Ok(())
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tolocalestring>
pub fn to_locale_string(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    join_with(vm, this, names::character(b','), |vm, text, element| {
        localize(vm, call, element)?.to_js_string(vm).map(|shown| text.push_string(vm, shown))
    })
}

/// Calls an element's `toLocaleString`. Only ECMA-402 passes the locales and options on.
pub fn localize(vm: &mut Vm, call: Call, element: Value) -> Completion {
    let arguments: &[Value] = if vm.library.has_intl { &[call.arg(0), call.arg(1)] } else { &[] };
    element.invoke(vm, names::to_locale_string(), arguments)
}

/// Joins an array that holds only strings, copying each straight into the result.
fn join_strings(vm: &mut Vm, this: ArrayLike, separator: JsString) -> Option<Completion<JsString>> {
    let (elements, count) = (this.readable(vm)?, this.length as usize);
    let (mut length, mut is_wide) = (separator.len() * count.checked_sub(1)?, separator.is_wide());
    for element in &elements.dense(vm)[..count] {
        let string = element.as_string()?;
        length += string.len();
        is_wide |= string.is_wide();
    }
    let strings = (0..count).filter_map(|index| elements.element(index)?.as_string());
    match count {
        1 => elements.element(0)?.as_string().map(Ok),
        _ if length > JsString::MAX_LENGTH => None,
        _ => Some(
            gc::afford(vm, length << u8::from(is_wide))
                .map(|()| JsString::join(vm, strings, separator, length, is_wide)),
        ),
    }
}

fn join_with(
    vm: &mut Vm,
    this: ArrayLike,
    separator: JsString,
    show: impl Fn(&mut Vm, &mut StringBuilder, Value) -> Completion<()>,
) -> Completion {
    let in_progress = &mut vm.extension::<InProgress>().0;
    if this.length == 0 || in_progress.contains(&this.object) {
        return Ok(JsString::empty().into());
    }
    in_progress.push(this.object);
    let (mut text, separator) = (StringBuilder::with_capacity(64), separator.flat(vm)?);
    let outcome = (0..this.length).try_for_each(|index| {
        if index > 0 {
            text.push_chars(separator.chars());
        }
        let element = this.get(vm, index)?;
        if !element.is_nullish() {
            show(vm, &mut text, element)?;
        }
        text.check_length(vm)
    });
    vm.extension::<InProgress>().0.pop();
    outcome.and_then(|()| text.finish(vm)).map(Value::from)
}
