//! Stack traces. One is captured as raw frames, and becomes text when `stack` is first read.
//!
//! An object keeps its trace under a private key, behind a `stack` accessor.

use smallblock_bytecode::{FunctionKind, Offset};

use super::description::{constructor_name, inherited, inherited_text, to_string};
use super::source::Position;
use crate::cell::Kind;
use crate::frame::{self, Activation};
use crate::key::symbols;
use crate::library::Builtin;
use crate::object::{Attributes, List, Object, Property, own};
use crate::realm::Intrinsic;
use crate::record::{Accessor, Owned, Payload, Record};
use crate::string::{JsString, names};
use crate::{Completion, Function, Value, Vm, wrapper};

pub const DEFAULT_LIMIT: f64 = 10.0;

/// The innermost frames that a trace leaves out.
#[derive(Clone, Copy)]
pub enum Skip {
    Nothing,
    /// The builtin that is capturing the trace.
    First,
    /// Everything up to and including the innermost call of this function.
    Through(Object),
}

/// A record: these fields, then `SITE_FIELDS` for each frame.
#[derive(Clone, Copy)]
pub(super) struct Trace(Record);

/// The value of `stack`, or the hole until it is read or assigned.
const TEXT: usize = 0;
/// For a syntax error, its `Position`.
const ORIGIN: usize = 1;
const FIRST_SITE: usize = 2;
/// The function, `this`, and twice the bytecode offset plus one for a `new`.
const SITE_FIELDS: usize = 3;

/// One frame of a trace.
#[derive(Clone, Copy)]
pub struct Site {
    trace: Record,
    start: usize,
}

/// Whether `Error.prepareStackTrace` is running. Traces that it reads itself are formatted plainly.
#[derive(Default)]
struct IsPreparing(bool);

impl Payload for IsPreparing {}

/// `None` if `Error.stackTraceLimit` is not a number, which turns traces off.
fn limit(vm: &mut Vm) -> Option<usize> {
    let limit = match vm.realm().existing(Intrinsic::Error) {
        Some(constructor) => own::get(vm, constructor, names::stack_trace_limit())?.value.as_number()?,
        None => DEFAULT_LIMIT,
    };
    Some(limit as usize)
}

fn is_shown(activation: &Activation) -> bool {
    activation.function.as_native().is_none_or(|native| {
        activation.function.kind() == Kind::NativeFunction
            && !native.name.is_empty()
            && !matches!(native.id, Builtin::FunctionCall | Builtin::FunctionApply)
    })
}

/// Captures the running frames, and gives the object a `stack` that shows them. Runs no script.
pub fn attach(vm: &mut Vm, object: Object, skip: Skip) {
    let limit = limit(vm);
    let frames: Vec<_> = frame::activations(vm)
        .skip_while(|it| matches!(skip, Skip::Through(last) if *it.function != last))
        .skip(usize::from(!matches!(skip, Skip::Nothing)))
        .filter(is_shown)
        .take(limit.unwrap_or(0))
        .collect();
    let trace = Record::from_fn(vm, Kind::Record, FIRST_SITE + frames.len() * SITE_FIELDS, |index| {
        let Some(index) = index.checked_sub(FIRST_SITE) else {
            return if index == TEXT && limit.is_some() { Value::HOLE } else { Value::UNDEFINED };
        };
        let Activation { function, this, offset, is_construct } = frames[index / SITE_FIELDS];
        let place = Value::int((offset.map_or(0, |it| it.0) << 1 | u32::from(is_construct)) as i32);
        [function.into(), this, place][index % SITE_FIELDS]
    });
    let [getter, setter] = [Intrinsic::ErrorStackGetter, Intrinsic::ErrorStackSetter].map(|it| vm.intrinsic(it).into());
    let accessor = Accessor::new(vm, getter, setter);
    own::put(vm, object, names::stack(), Property::new(accessor, Attributes::CONFIGURABLE | Attributes::ACCESSOR));
    own::put(vm, object, symbols::stack_trace(), Property::new(trace, Attributes::HIDDEN));
}

/// Says where in a source a new error was found, which no frame shows.
pub(crate) fn set_origin(vm: &mut Vm, error: Object, position: Position) {
    let position = Owned::new(vm, position);
    Trace::of(vm, error).inspect(|trace| trace.0.set(vm, ORIGIN, position.into()));
}

/// The getter of `stack`.
pub fn get(vm: &mut Vm, object: Object) -> Completion {
    let Some(trace) = Trace::of(vm, object) else { return Ok(Value::UNDEFINED) };
    if trace.0.get(TEXT).is_hole() {
        let text = trace.format(vm, object)?;
        trace.0.set(vm, TEXT, text);
    }
    Ok(trace.0.get(TEXT))
}

/// The setter of `stack`.
pub fn set(vm: &mut Vm, object: Object, value: Value) {
    Trace::of(vm, object).inspect(|trace| trace.0.set(vm, TEXT, value));
}

impl Trace {
    pub(super) fn of(vm: &mut Vm, object: Object) -> Option<Self> {
        inherited(vm, object, symbols::stack_trace())?.value.cast().map(Self)
    }

    pub(super) fn origin(self) -> Option<Position> {
        self.0.get(ORIGIN).cast::<Owned>()?.get().cloned()
    }

    pub(super) fn sites(self) -> impl Iterator<Item = Site> {
        (FIRST_SITE..self.0.length()).step_by(SITE_FIELDS).map(move |start| Site { trace: self.0, start })
    }

    fn format(self, vm: &mut Vm, error: Object) -> Completion {
        let constructor = vm.intrinsic(Intrinsic::Error);
        let prepare = constructor.get(vm, names::prepare_stack_trace())?;
        if !prepare.is_callable() || vm.extension::<IsPreparing>().0 {
            let frames: String = self.sites().map(|site| format!("\n    at {}", site.format(vm))).collect();
            JsString::check_length(vm, frames.len())?;
            let (header, frames) = (to_string(vm, error)?, JsString::new(vm, &frames));
            return header.concat(vm, frames).map(Value::from);
        }
        let mut sites = List::new(vm);
        for site in self.sites() {
            let object = site.to_object(vm);
            sites.push(vm, object)?;
        }
        vm.extension::<IsPreparing>().0 = true;
        let result = prepare.call(vm, constructor.into(), &[error.into(), sites.into_array().into()]);
        vm.extension::<IsPreparing>().0 = false;
        result
    }
}

impl Site {
    fn to_object(self, vm: &mut Vm) -> Object {
        let object = Object::instance(vm, Kind::CallSite, Intrinsic::CallSitePrototype);
        object.set_field(vm, 0, self.trace.into());
        object.set_field(vm, 1, self.start.into());
        object
    }

    /// The frame that a call site object stands for.
    pub fn of(value: Value) -> Option<Self> {
        let object = value.as_object().filter(|object| object.kind() == Kind::CallSite)?;
        Some(Self { trace: object.field(0).cast()?, start: object.field(1).as_int()? as usize })
    }

    pub fn function(self) -> Function {
        self.trace.get(self.start).cast().expect("a frame's callee is a function")
    }

    pub fn this(self) -> Value {
        self.trace.get(self.start + 1)
    }

    fn place(self) -> u32 {
        self.trace.get(self.start + 2).as_int().unwrap_or(0) as u32
    }

    pub fn is_construct(self) -> bool {
        self.place() & 1 != 0
    }

    /// Whether the code came from `eval` or a `Function` constructor.
    pub fn is_eval(self) -> bool {
        self.function().info().is_some_and(|info| info.source.name.is_empty())
    }

    /// Whether scripts may be given the function and its receiver.
    pub fn is_sloppy_function(self) -> bool {
        self.function()
            .info()
            .is_some_and(|it| !it.is_strict && !matches!(it.kind, FunctionKind::Script | FunctionKind::Eval))
    }

    /// Whether the call has no receiver but the global object.
    pub fn is_top_level(self) -> bool {
        let is_arrow = self.function().info().is_some_and(|info| info.kind == FunctionKind::Arrow);
        let global = self.function().data().realm.existing(Intrinsic::Global);
        !self.is_construct() && (is_arrow || self.this().is_nullish() || self.this().as_object() == global)
    }

    /// Where the function begins. A builtin has no position.
    pub fn function_position(self) -> Option<Position> {
        self.function().info().map(|info| Position { source: info.source.clone(), offset: info.span.start })
    }

    pub fn position(self) -> Option<Position> {
        let (function, start) = (self.function(), self.function_position()?);
        let offset = function.info()?.compiled().and_then(|code| code.positions.position_at(Offset(self.place() >> 1)));
        Some(Position { offset: offset.unwrap_or(start.offset), ..start })
    }

    pub fn function_name(self, vm: &mut Vm) -> Option<String> {
        let function = self.function();
        let name = own::get(vm, *function, names::name()).and_then(|it| it.value.as_string());
        let name = name.unwrap_or_else(|| function.original_name(vm));
        (!name.is_empty()).then(|| name.to_string()).or_else(|| self.is_eval().then(|| "eval".into()))
    }

    /// The name of the receiver's class, or of the receiver if it is a class. Only a method call has one.
    pub fn type_name(self, vm: &mut Vm) -> Option<String> {
        if self.is_top_level() || self.is_construct() {
            return None;
        }
        let receiver = self.this().as_object().or_else(|| wrapper::wrap(vm, self.this()))?;
        let own_name = if receiver.kind().is_callable() { names::name() } else { symbols::to_string_tag() };
        let name = own::get(vm, receiver, own_name).and_then(|_| inherited_text(vm, receiver, own_name));
        name.or_else(|| constructor_name(vm, receiver)).or_else(|| Some("Object".into()))
    }

    /// The key under which the receiver holds the function, if it has just one.
    pub fn method_name(self, vm: &mut Vm) -> Option<String> {
        let (mut holder, mut found) = (self.this().as_object().filter(|_| !self.is_top_level()), None);
        while let Some(object) = holder.filter(|object| !object.kind().is_proxy()) {
            for (key, attributes) in own::stored_keys(vm, object) {
                // Reading a builtin's methods would create them all.
                let is_candidate = key.as_name().is_some()
                    && (attributes.contains(Attributes::ENUMERABLE) || Some(key.to_string()) == self.function_name(vm));
                if is_candidate
                    && own::get(vm, object, key)?.value == self.function().into()
                    && found.replace(key).is_some_and(|other| other != key)
                {
                    return None;
                }
            }
            holder = object.direct_prototype(vm);
        }
        found.map(|key| key.to_string())
    }

    /// What follows `at` in a trace: `Class.method (file:line:column)` and the like.
    pub fn format(self, vm: &mut Vm) -> String {
        let place = self.position().map_or("<anonymous>".into(), |position| {
            let (line, column) = position.line_and_column(vm);
            format!("{}:{line}:{column}", position.file())
        });
        let (name, type_name) = (self.function_name(vm), self.type_name(vm));
        let name = name.or_else(|| self.method_name(vm));
        let shown = name.as_deref().unwrap_or("<anonymous>");
        match type_name {
            _ if self.is_construct() => format!("new {shown} ({place})"),
            Some(type_name) if !shown.contains([' ', '[']) => format!("{type_name}.{shown} ({place})"),
            _ if name.is_some() => format!("{shown} ({place})"),
            _ => place,
        }
    }
}
