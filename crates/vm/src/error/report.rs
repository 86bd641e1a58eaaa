//! What the host is told of a value that no script caught.

use std::sync::Arc;

use smallblock_bytecode::{FunctionInfo, Offset};

use super::description::{constructor_name, describe_bare, inherited_text};
use super::source::{Location, Position};
use super::stack::{Site, Trace};
use crate::cell::{Gc, Kind};
use crate::function::FunctionData;
use crate::record::Payload;
use crate::string::names;
use crate::{Value, Vm};

/// An uncaught exception, a syntax error or an unhandled rejection.
#[derive(Debug)]
pub struct Report {
    /// Such as `TypeError`. Empty if the value is nothing like an error.
    pub class: String,
    pub message: String,
    /// Where an error was made or found, or where any other value was thrown.
    pub location: Option<Location>,
    /// The calls that led there, innermost first, as `name (file:line:column)`.
    pub frames: Vec<String>,
}

/// The last `throw` statement, and the bits of what it threw. They are only compared, so they keep nothing alive.
#[derive(Default)]
struct LastThrow(Option<(Arc<FunctionInfo>, Offset, u64)>);

impl Payload for LastThrow {}

/// Remembers where a value was thrown, unless it is an error, which has a trace of its own.
pub(crate) fn note_throw(vm: &mut Vm, data: Gc<FunctionData>, offset: Offset, value: Value) {
    if value.kind() != Some(Kind::Error) {
        vm.extension::<LastThrow>().0 = data.info.clone().map(|info| (info, offset, value.bits()));
    }
}

fn throw_position(vm: &mut Vm, value: Value) -> Option<Position> {
    let (info, offset, _) = vm.extension::<LastThrow>().0.as_ref().filter(|last| last.2 == value.bits())?;
    Some(Position::of(info, *offset))
}

fn trace_of(vm: &mut Vm, value: Value) -> Option<Trace> {
    Trace::of(vm, value.as_object()?)
}

/// The calls that were running when an error was made, innermost first.
pub fn sites(vm: &mut Vm, value: Value) -> impl Iterator<Item = Site> + use<> {
    trace_of(vm, value).into_iter().flat_map(Trace::sites)
}

/// Where an error was made or found, or where any other value was thrown.
pub fn origin(vm: &mut Vm, value: Value) -> Option<Position> {
    let position = trace_of(vm, value).and_then(Trace::origin).or_else(|| sites(vm, value).find_map(Site::position));
    position.or_else(|| throw_position(vm, value))
}

/// Runs no script.
pub fn report(vm: &mut Vm, value: Value) -> Report {
    let (class, message) = class_and_message(vm, value);
    Report {
        class,
        message,
        location: origin(vm, value).map(|position| position.location(vm)),
        frames: frames(vm, value),
    }
}

/// A script chooses how many frames there are and how long their names are, so the outermost may be left out.
fn frames(vm: &mut Vm, error: Value) -> Vec<String> {
    const MOST_BYTES: usize = 1 << 20;
    let (sites, mut bytes) = (sites(vm, error), 0);
    let format = |site: Site| {
        (bytes < MOST_BYTES && !vm.is_terminating()).then(|| site.format(vm)).inspect(|frame| bytes += frame.len())
    };
    sites.map_while(format).collect()
}

/// Any object with a message is shown as an error is. A subclass without a `name` of its own goes by its constructor's.
fn class_and_message(vm: &mut Vm, value: Value) -> (String, String) {
    let Some(object) = value.as_object() else { return (String::new(), describe_bare(vm, value)) };
    let name = inherited_text(vm, object, names::name()).filter(|name| name != "Error");
    match (name.or_else(|| constructor_name(vm, object)), inherited_text(vm, object, names::message())) {
        (Some(name), Some(message)) => (name, message),
        (Some(name), None) if !value.is_callable() && name != "Object" => (name, String::new()),
        _ => (String::new(), describe_bare(vm, value)),
    }
}
