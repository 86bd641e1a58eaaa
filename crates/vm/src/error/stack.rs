//! Stack traces. One is captured as raw frames, and becomes text when `stack` is first read.
//!
//! An object keeps its trace under a private key, behind a `stack` accessor.

use smallblock_bytecode::{FunctionKind, Offset};

use super::description::{constructor_name, inherited, inherited_text, to_string};
use super::source::Position;
use crate::cell::Kind;
use crate::coroutine::Coroutine;
use crate::frame::{self, Activation};
use crate::key::symbols;
use crate::library::Builtin;
use crate::object::{Attributes, List, Object, Property, own};
use crate::realm::Intrinsic;
use crate::record::{Accessor, Owned, Payload, Record};
use crate::string::{JsString, names};
use crate::{Completion, Function, Value, Vm, promise, wrapper};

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
/// The function, `this`, and the bytecode offset above these flags.
const SITE_FIELDS: usize = 3;
const CONSTRUCT: u32 = 1;
const AWAITING: u32 = 2;
const THIS_REMOVED: u32 = 4;
const FLAG_BITS: u32 = 3;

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
    let room = limit.unwrap_or(0);
    let mut frames: Vec<_> = frame::activations(vm)
        .skip_while(|it| matches!(skip, Skip::Through(last) if *it.function != last))
        .skip(usize::from(!matches!(skip, Skip::Nothing)))
        .filter(is_shown)
        .take(room)
        .collect();
    let running = frames.len();
    frames.extend(promise::waiting_coroutines(vm).filter_map(Coroutine::activation).take(room - running));
    let trace = Record::from_fn(vm, Kind::Record, FIRST_SITE + frames.len() * SITE_FIELDS, |index| {
        let Some(index) = index.checked_sub(FIRST_SITE) else {
            return if index == TEXT && limit.is_some() { Value::HOLE } else { Value::UNDEFINED };
        };
        let Activation { function, this, is_this_removed, offset, is_construct, .. } = frames[index / SITE_FIELDS];
        let flags =
            [(is_construct, CONSTRUCT), (index / SITE_FIELDS >= running, AWAITING), (is_this_removed, THIS_REMOVED)];
        let flags: u32 = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum();
        let place = Value::int((offset.map_or(0, |it| it.0) << FLAG_BITS | flags) as i32);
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
            let mut frames = String::new();
            for site in self.sites() {
                frames.extend(["\n    at ", &site.format(vm)]);
                vm.poll().and_then(|()| JsString::check_length(vm, frames.len()))?;
            }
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

    /// `this`, unless optimized code never made it.
    pub fn receiver(self) -> Value {
        if self.place() & THIS_REMOVED == 0 { self.this() } else { Value::UNDEFINED }
    }

    fn this(self) -> Value {
        self.trace.get(self.start + 1)
    }

    fn place(self) -> u32 {
        self.trace.get(self.start + 2).as_int().unwrap_or(0) as u32
    }

    pub fn is_construct(self) -> bool {
        self.place() & CONSTRUCT != 0
    }

    /// Whether the function is not running, but awaits the result of the frames before it.
    pub fn is_async(self) -> bool {
        self.place() & AWAITING != 0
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
        let global = self.function().data().realm.existing(Intrinsic::Global);
        !self.is_construct() && (self.this().is_nullish() || self.this().as_object() == global)
    }

    /// Where the function begins. A builtin has no position.
    pub fn function_position(self) -> Option<Position> {
        self.function().info().map(|info| Position { source: info.source.clone(), offset: info.span.start })
    }

    pub fn position(self) -> Option<Position> {
        self.function().info().map(|info| Position::of(info, Offset(self.place() >> FLAG_BITS)))
    }

    pub fn function_name(self, vm: &mut Vm) -> Option<String> {
        let function = self.function();
        let name = own::get(vm, *function, names::name()).and_then(|it| it.value.as_string());
        let name = name.unwrap_or_else(|| function.original_name(vm));
        // The `Function` constructor's name for its functions is not theirs.
        let is_dynamic = self.is_eval() && function.info().is_some_and(|it| it.span.start == 0);
        let name = Some(name.excerpt()).filter(|name| !(name.is_empty() || is_dynamic && name == "anonymous"));
        name.or_else(|| Some(function.info()?.inferred_name.as_ref()?.to_string()))
            .or_else(|| self.is_eval().then(|| "eval".into()))
    }

    /// The name of the receiver's class, or of the receiver if it is a class. Only a method call has one.
    pub fn type_name(self, vm: &mut Vm) -> Option<String> {
        if self.is_top_level() || self.is_construct() {
            return None;
        }
        let receiver = self.this().as_object().or_else(|| wrapper::wrap(vm, self.this()))?;
        let own_name = if receiver.kind().is_callable() { names::name() } else { symbols::to_string_tag() };
        let name = own::get(vm, receiver, own_name).and_then(|_| inherited_text(vm, receiver, own_name));
        name.or_else(|| constructor_name(vm, receiver))
            .or_else(|| inherited_text(vm, receiver, symbols::to_string_tag()))
            .or_else(|| Some("Object".into()))
    }

    /// The key under which the receiver holds the function: its name, or else its only one.
    pub fn method_name(self, vm: &mut Vm) -> Option<String> {
        let receiver = self.this().as_object().filter(|_| !self.is_top_level() && !self.is_construct())?;
        let function = self.function();
        if let Some(name) = self.function_name(vm) {
            let name = name.rsplit([' ', '.']).next().unwrap_or_default();
            let key = Value::from(JsString::new(vm, name)).to_key(vm).ok()?;
            let holds = |value: Value| value == function.into();
            if inherited(vm, receiver, key).is_some_and(|property| {
                property.accessor().map_or(holds(property.value), |it| holds(it.getter()) || holds(it.setter()))
            }) {
                return Some(name.into());
            }
        }
        let (mut holder, mut found) = (Some(receiver), None);
        // The elements of an array are many, and never methods.
        while let Some(object) = holder.filter(|object| !object.kind().is_proxy() && object.kind() != Kind::Array) {
            for (key, attributes) in own::stored_keys(vm, object) {
                if key.as_name().is_some()
                    && attributes.contains(Attributes::ENUMERABLE)
                    && own::get(vm, object, key)?.value == function.into()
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
        let place = self.position().map_or("<anonymous>".into(), |position| position.format(vm));
        let prefix = if self.is_async() { "async " } else { "" };
        let name = match (self.function_name(vm), self.type_name(vm)) {
            (name, _) if self.is_construct() => format!("new {}", name.as_deref().unwrap_or("<anonymous>")),
            (None, None) => return format!("{prefix}{place}"),
            (Some(name), None) => name,
            (None, Some(class)) => format!("{class}.{}", self.method_name(vm).as_deref().unwrap_or("<anonymous>")),
            (Some(name), Some(class)) => {
                let is_identifier = name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'));
                let class = if is_identifier && name != class { class + "." } else { String::new() };
                let alias = self.method_name(vm).filter(|key| name.rsplit([' ', '.']).next() != Some(key));
                format!("{class}{name}{}", alias.map_or(String::new(), |key| format!(" [as {key}]")))
            }
        };
        format!("{prefix}{name} ({place})")
    }
}
