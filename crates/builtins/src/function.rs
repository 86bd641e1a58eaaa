//! `Function` and bound functions. <https://tc39.es/ecma262/#sec-function-objects>

use smallblock_bytecode::FunctionKind;
use smallblock_vm::library::{
    Base, Builtin, Content, Declaration, Definition, Native, link, method, property, prototype,
};
use smallblock_vm::object::own;
use smallblock_vm::record::Accessor;
use smallblock_vm::{
    Attributes, Call, Completion, Function, Intrinsic, JsString, Kind, List, Property, Throw, Value, Vm, arguments,
    error, frame, names, operators, script, symbols,
};

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Function", 1, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::FunctionPrototype)]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Function(Native::new("", 0, |_, _| Ok(Value::UNDEFINED))),
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Function),
        method("apply", 2, apply).known_as(Builtin::FunctionApply),
        method("bind", 1, bind).known_as(Builtin::FunctionBind),
        method("call", 1, call).known_as(Builtin::FunctionCall),
        method("toString", 0, to_string),
        restricted("arguments", |vm| accessor(vm, &ARGUMENTS)),
        restricted("caller", |vm| accessor(vm, &CALLER)),
        method("[Symbol.hasInstance]", 1, has_instance)
            .known_as(Builtin::FunctionHasInstance)
            .keyed_by(symbols::has_instance)
            .with_attributes(Attributes::empty()),
    ]],
};

pub static THROW_TYPE_ERROR: Definition = Definition {
    base: Base::Custom(|vm, _| {
        static THROWER: Native = Native::new("", 0, |vm, _| Err(throw_type_error(vm)));
        let thrower = *Function::native(vm, &THROWER, &[]);
        own::restrict(vm, thrower, Attributes::HIDDEN);
        thrower
    }),
    prototype: None,
    properties: &[],
};

/// Argument lists up to this long are assembled on the native stack.
const SHORT_LIST: usize = 16;

/// The specification has one thrower guard both `caller` and `arguments`, and descriptors say so. But old code reads
/// those of sloppy functions, so each really has an accessor of its own, as in V8.
const fn restricted(name: &'static str, accessor: fn(&mut Vm) -> Value) -> Declaration {
    property(name, Content::Computed(accessor), Attributes::CONFIGURABLE.union(Attributes::ACCESSOR))
}

pub static BOUND: Native = Native::new("", 0, call_bound).known_as(Builtin::BoundFunction);
static ARGUMENTS: Native = Native::new("", 0, running_arguments).known_as(Builtin::RestrictedAccessor);
static CALLER: Native = Native::new("", 0, caller).known_as(Builtin::RestrictedAccessor);

fn accessor(vm: &mut Vm, native: &'static Native) -> Value {
    let function = Function::native(vm, native, &[]).into();
    Accessor::new(vm, function, function).into()
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>
fn throw_type_error(vm: &mut Vm) -> Throw {
    let message = "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
                   arguments objects for calls to them";
    error::type_error(vm, message)
}

fn is_unrestricted(function: &Function) -> bool {
    function
        .info()
        .is_some_and(|it| it.kind == FunctionKind::Normal && !(it.is_strict || it.is_async || it.is_generator))
}

fn unrestricted_receiver(vm: &mut Vm, call: Call) -> Completion<Function> {
    call.this().cast().filter(is_unrestricted).ok_or_else(|| throw_type_error(vm))
}

/// The function that made the innermost call of the receiver, looking through builtins and `eval`.
fn caller(vm: &mut Vm, call: Call) -> Completion {
    let callee = unrestricted_receiver(vm, call)?;
    let mut callers = frame::activations(vm).map(|it| it.function).skip_while(|&it| it != callee).skip(1);
    let is_function =
        |it: &Function| it.info().is_some_and(|it| !matches!(it.kind, FunctionKind::Script | FunctionKind::Eval));
    Ok(callers.find(is_function).filter(is_unrestricted).map_or(Value::NULL, Value::from))
}

/// A copy of the arguments of the receiver's innermost call. Only a function that reads its own arguments still has them.
fn running_arguments(vm: &mut Vm, call: Call) -> Completion {
    let callee = unrestricted_receiver(vm, call)?;
    let activation = frame::activations(vm).find(|it| it.function == callee);
    Ok(activation.map_or(Value::NULL, |it| arguments::unmapped(vm, callee, &it.arguments.unwrap_or_default()).into()))
}

/// <https://tc39.es/ecma262/#sec-function-p1-p2-pn-body>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    script::dynamic_function(vm, call, false, false)
}

/// Lends the elements of an array-like value to `use_them`. <https://tc39.es/ecma262/#sec-createlistfromarraylike>
#[inline]
pub fn with_spread(vm: &mut Vm, list: Value, use_them: impl FnOnce(&mut Vm, &[Value]) -> Completion) -> Completion {
    let Some(object) = list.as_object() else {
        return Err(error::type_error(vm, "CreateListFromArrayLike called on non-object"));
    };
    let length = match object.kind() {
        Kind::Array => Some(object.array_like_length(vm)? as usize),
        _ => list.peek(vm, names::length()).and_then(Value::as_int).map(|length| length as usize),
    };
    let mut short = [Value::UNDEFINED; SHORT_LIST];
    let Some(arguments) = length.and_then(|length| short.get_mut(..length)) else {
        let arguments = object.to_arguments(vm)?;
        return use_them(vm, &arguments);
    };
    for (index, argument) in arguments.iter_mut().enumerate() {
        *argument = object.get_index(vm, index as u64)?;
    }
    use_them(vm, arguments)
}

/// Lends `front` followed by `back` to `use_them`.
#[inline]
fn with_joined(
    vm: &mut Vm,
    front: impl ExactSizeIterator<Item = Value>,
    back: &[Value],
    use_them: impl FnOnce(&mut Vm, &[Value]) -> Completion,
) -> Completion {
    let mut short = [Value::UNDEFINED; SHORT_LIST];
    if let Some(room) = short.get_mut(..front.len() + back.len()) {
        let (first, second) = room.split_at_mut(front.len());
        first.iter_mut().zip(front).for_each(|(slot, value)| *slot = value);
        second.iter_mut().zip(back).for_each(|(slot, &value)| *slot = value);
        return use_them(vm, room);
    }
    let mut list = List::new(vm);
    front.chain(back.iter().copied()).try_for_each(|value| list.push(vm, value))?;
    use_them(vm, &list)
}

#[inline]
pub fn applicable(vm: &mut Vm, callee: Value) -> Completion {
    if callee.is_callable() {
        return Ok(callee);
    }
    let (shown, type_name) = (error::describe_bare(vm, callee), callee.type_of().to_js_string(vm)?);
    let message = format!("Function.prototype.apply was called on {shown}, which is {type_name} and not a function");
    Err(error::type_error(vm, &message))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
fn apply(vm: &mut Vm, call: Call) -> Completion {
    let callee = applicable(vm, call.this())?;
    if call.arg(1).is_nullish() {
        return callee.call(vm, call.arg(0), &[]);
    }
    if let Some(array) = call.arg(1).cast() {
        return callee.apply(vm, call.arg(0), array);
    }
    with_spread(vm, call.arg(1), |vm, arguments| callee.call(vm, call.arg(0), arguments))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.call>
fn call(vm: &mut Vm, call: Call) -> Completion {
    call.this().call(vm, call.arg(0), call.rest(1))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &mut Vm, call: Call) -> Completion {
    let Some(target) = call.this().cast::<Function>() else {
        return Err(error::type_error(vm, "Bind must be called on a function"));
    };
    let fixed = [target.into(), call.arg(0)];
    if target.has_original_properties(vm) {
        return with_joined(vm, fixed.iter().copied(), call.rest(1), |vm, captures| {
            Ok(target.bind_lazily(vm, &BOUND, captures).into())
        });
    }
    let prototype = target.get_prototype(vm)?.map_or(Value::NULL, Value::from);
    let mut length = 0.0;
    if target.get_own(vm, names::length())?.is_some()
        && let declared = target.get(vm, names::length())?
        && declared.is_number()
    {
        length = (declared.to_integer(vm)? - call.rest(1).len() as f64).max(0.0);
    }
    let name = target.get(vm, names::name())?.as_string().unwrap_or_else(JsString::empty);
    let name = names::bound().raw().to_js_string(vm)?.concat(vm, name)?;
    with_joined(vm, fixed.iter().copied(), call.rest(1), |vm, captures| {
        let bound = *Function::exotic(vm, Kind::BoundFunction, prototype, target.is_constructor(), &BOUND, captures);
        own::put(vm, bound, names::length(), Property::new(length, Attributes::CONFIGURABLE));
        own::put(vm, bound, names::name(), Property::new(name, Attributes::CONFIGURABLE));
        Ok(bound.into())
    })
}

/// <https://tc39.es/ecma262/#sec-bound-function-exotic-objects>
fn call_bound(vm: &mut Vm, call: Call) -> Completion {
    let invoke = |vm: &mut Vm, arguments: &[Value]| match call.new_target() {
        None => call.capture(0).call(vm, call.capture(1), arguments),
        Some(new_target) => {
            let new_target = Some(new_target).filter(|&it| it != *call.callee());
            call.capture(0).construct(vm, arguments, new_target).map(Value::from)
        }
    };
    match call.callee().captures().filter(|captures| captures.length() > 2) {
        Some(captures) => with_joined(vm, (2..captures.length()).map(|index| captures.get(index)), call.args(), invoke),
        None => invoke(vm, call.args()),
    }
}

/// <https://tc39.es/ecma262/#sec-function.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let Some(function) = call.this().cast::<Function>() else {
        return Err(error::type_error(vm, "Function.prototype.toString requires that 'this' be a Function"));
    };
    Ok(function_text(vm, function).into())
}

/// What `Function.prototype.toString` gives.
pub fn function_text(vm: &mut Vm, function: Function) -> JsString {
    if let Some(info) = function.info().cloned() {
        return JsString::from_wtf8(vm, &info.source.text[info.span.start as usize..info.span.end as usize]);
    }
    // The result must parse as a function, which a name such as `get $&` would prevent.
    let name = function.original_name(vm).to_string();
    let is_showable = name.chars().all(|it| it.is_alphanumeric() || " _$.[]".contains(it));
    let text = format!("function {}() {{ [native code] }}", if is_showable { &name } else { "" });
    JsString::new(vm, &text)
}

/// <https://tc39.es/ecma262/#sec-function.prototype-%symbol.hasinstance%>
fn has_instance(vm: &mut Vm, call: Call) -> Completion {
    operators::ordinary_has_instance(vm, call.this(), call.arg(0)).map(Value::from)
}
