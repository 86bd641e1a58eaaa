//! `Atomics`.

use std::time::{Duration, Instant};

use smallblock_vm::library::{Base, Definition, method, to_string_tag};
use smallblock_vm::promise::waits::{self, Ticket};
use smallblock_vm::typed_array::{Element, TypedArray};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Object, Value, Vm, error, names};

use crate::array_buffer::detached;
use crate::index::to_index;

pub static OBJECT: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        method("load", 2, |vm, call| Place::new(vm, call, false)?.update(vm, |_| None)),
        method("store", 3, store),
        method("add", 3, |vm, call| modify(vm, call, u64::wrapping_add)),
        method("sub", 3, |vm, call| modify(vm, call, u64::wrapping_sub)),
        method("and", 3, |vm, call| modify(vm, call, |old, operand| old & operand)),
        method("or", 3, |vm, call| modify(vm, call, |old, operand| old | operand)),
        method("xor", 3, |vm, call| modify(vm, call, |old, operand| old ^ operand)),
        method("exchange", 3, |vm, call| modify(vm, call, |_, operand| operand)),
        method("compareExchange", 4, compare_exchange),
        method("isLockFree", 1, |vm, call| Ok([1.0, 2.0, 4.0, 8.0].contains(&call.arg(0).to_integer(vm)?).into())),
        method("wait", 4, wait),
        method("waitAsync", 4, wait_async),
        method("notify", 3, notify),
        method("pause", 0, pause),
        to_string_tag("Atomics"),
    ]],
};

const INVALID_INDEX: &str = "Invalid atomic access index";

/// The element that a call's first two arguments name.
#[derive(Clone, Copy)]
struct Place {
    array: TypedArray,
    index: usize,
}

impl Place {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn new(vm: &mut Vm, call: Call, is_waitable: bool) -> Completion<Self> {
        let is_suitable = |element: Element| match element {
            Element::Int32 | Element::BigInt64 => true,
            _ => !is_waitable && !element.is_float() && element != Element::Uint8Clamped,
        };
        let Some(array) = call.arg(0).cast().filter(|array: &TypedArray| is_suitable(array.element())) else {
            let wanted = if is_waitable { "an int32 or BigInt64" } else { "an integer" };
            let message = format!("{} is not {wanted} typed array.", error::describe_bare(vm, call.arg(0)));
            return Err(error::type_error(vm, &message));
        };
        let length = array.checked_length().ok_or_else(|| detached(vm, "an atomic operation"))?;
        let index = to_index(vm, call.arg(1), INVALID_INDEX)?;
        if index < length { Ok(Self { array, index }) } else { Err(error::range_error(vm, INVALID_INDEX)) }
    }

    fn encode(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        Ok(self.array.element().encode(vm, value)? & self.array.element().mask())
    }

    fn byte_index(self) -> usize {
        self.array.byte_offset() + self.index * self.array.element().size()
    }

    /// Gives the old value. Converting the operands may have shrunk the array.
    fn update(self, vm: &mut Vm, change: impl Fn(u64) -> Option<u64>) -> Completion {
        self.array.checked_length().ok_or_else(|| detached(vm, "an atomic operation"))?;
        let old = self.array.update(vm, self.index, change).ok_or_else(|| error::range_error(vm, INVALID_INDEX))?;
        Ok(self.array.element().decode(vm, old))
    }
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn modify(vm: &mut Vm, call: Call, operation: fn(u64, u64) -> u64) -> Completion {
    let place = Place::new(vm, call, false)?;
    let operand = place.encode(vm, call.arg(2))?;
    place.update(vm, |old| Some(operation(old, operand)))
}

/// <https://tc39.es/ecma262/#sec-atomics.store>
fn store(vm: &mut Vm, call: Call) -> Completion {
    let (place, given) = (Place::new(vm, call, false)?, call.arg(2));
    let value =
        if place.array.element().is_bigint() { given.to_bigint(vm)?.into() } else { given.to_integer(vm)?.into() };
    let bits = place.encode(vm, value)?;
    place.update(vm, |_| Some(bits)).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-atomics.compareexchange>
fn compare_exchange(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::new(vm, call, false)?;
    let (expected, replacement) = (place.encode(vm, call.arg(2))?, place.encode(vm, call.arg(3))?);
    place.update(vm, |old| (old == expected).then_some(replacement))
}

/// <https://tc39.es/ecma262/#sec-dowait>. The error is the result, if there is no need to wait.
fn begin_wait(vm: &mut Vm, call: Call) -> Completion<Result<Ticket, Value>> {
    let Some(memory) = call.arg(0).cast().and_then(|array: TypedArray| array.buffer().shared_memory()) else {
        let message = format!("{} is not a shared typed array.", error::describe_bare(vm, call.arg(0)));
        return Err(error::type_error(vm, &message));
    };
    let place = Place::new(vm, call, true)?;
    let (expected, milliseconds) = (place.encode(vm, call.arg(2))?, call.arg(3).to_number(vm)?);
    let timeout = Duration::try_from_secs_f64(milliseconds.clamp(0.0, f64::INFINITY) / 1000.0).ok();
    let waiter =
        memory.add_waiter(place.byte_index(), || place.array.update(vm, place.index, |_| None) == Some(expected));
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    Ok(match waiter.map(|waiter| Ticket { memory, waiter, deadline }) {
        None => Err(JsString::new(vm, "not-equal").into()),
        Some(ticket) if milliseconds <= 0.0 => Err(ticket.block(vm)?),
        Some(ticket) => Ok(ticket),
    })
}

fn wait(vm: &mut Vm, call: Call) -> Completion {
    begin_wait(vm, call)?.map_or_else(Ok, |ticket| ticket.block(vm))
}

fn wait_async(vm: &mut Vm, call: Call) -> Completion {
    let (wait, result) = (begin_wait(vm, call)?, Object::plain(vm));
    result.create(vm, names::async_(), wait.is_ok().into())?;
    let value = wait.map_or_else(|value| value, |ticket| ticket.into_promise(vm).into());
    result.create(vm, names::value(), value).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
fn notify(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::new(vm, call, true)?;
    let count = call.arg(2).defined().map_or(Ok(f64::INFINITY), |count| count.to_integer(vm))?;
    let woken =
        place.array.buffer().shared_memory().map_or(0, |memory| memory.notify(place.byte_index(), count as usize));
    waits::settle_due(vm);
    Ok(woken.into())
}

/// <https://tc39.es/proposal-atomics-microwait/#Atomics.pause>
fn pause(vm: &mut Vm, call: Call) -> Completion {
    if call.arg(0).defined().is_some_and(|count| count.as_number().is_none_or(|count| count.fract() != 0.0)) {
        return Err(error::type_error(vm, "Atomics.pause argument must be undefined or an integer"));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
