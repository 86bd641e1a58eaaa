//! The state of objects that a debugger shows, however a script has disguised them. Nothing here runs a script.

use smallblock_vm::coroutine::{Coroutine, State};
use smallblock_vm::object::own;
use smallblock_vm::table::{self, Table};
use smallblock_vm::{self as vm, Kind, promise};

use crate::{Function, HandleScope, Local, Object, Promise, Result, Symbol, Value};

/// What an object keeps in its internal slots.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Internals<'s> {
    /// Nothing, or nothing that the object's own type in this API does not show.
    None,
    /// What `Function.prototype.toString` gives.
    Function {
        text: String,
    },
    BoundFunction {
        target: Local<'s, Value>,
        this: Local<'s, Value>,
        arguments: Vec<Local<'s, Value>>,
    },
    RegExp {
        literal: String,
    },
    /// Such as `new Number(1)`.
    Wrapper(Local<'s, Value>),
    /// The first values of a collection, or the next of an iterator over one, with keys for a map.
    Entries {
        count: usize,
        first: Vec<(Option<Local<'s, Value>>, Local<'s, Value>)>,
    },
    /// `undefined` once the target has been collected.
    WeakRef(Local<'s, Value>),
    /// The state is `suspended`, `running` or `closed`.
    Generator {
        state: &'static str,
        function: Local<'s, Function>,
    },
}

/// Gives at most `limit` of a collection's entries.
///
/// ```
/// use smallblock::debug::{Internals, internals};
///
/// smallblock::Context::new().scope(|scope| {
///     let hidden = scope.eval("Object.setPrototypeOf(/a+/g, null)")?.cast()?;
///     assert!(matches!(internals(scope, hidden, 0)?, Internals::RegExp { literal } if literal == "/a+/g"));
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub fn internals<'s>(scope: &mut HandleScope<'s>, object: Local<Object>, limit: usize) -> Result<Internals<'s>> {
    let object: vm::Object = object.inner(scope);
    let function = object.cast::<vm::Function>();
    let table = || object.field(0).cast::<Table>();
    let found = match object.kind() {
        Kind::Function | Kind::NativeFunction => {
            function.map(|it| Internals::Function { text: smallblock_builtins::function_text(scope.vm, it).to_utf8() })
        }
        Kind::BoundFunction => function.and_then(vm::Function::captures).map(|captures| Internals::BoundFunction {
            target: scope.hold(captures.get(0)),
            this: scope.hold(captures.get(1)),
            arguments: captures.iter().skip(2).map(|argument| scope.hold(argument)).collect(),
        }),
        Kind::RegExp => scope
            .attempt(|vm| smallblock_builtins::regexp_literal(vm, object.into()).transpose())?
            .map(|literal| Internals::RegExp { literal }),
        kind if (Kind::BooleanWrapper..=Kind::StringWrapper).contains(&kind) => {
            Some(Internals::Wrapper(scope.hold(object.field(0))))
        }
        Kind::Map | Kind::WeakMap => table().map(|it| entries(scope, it.indices().map(|at| (it, at)), true, limit)),
        Kind::Set | Kind::WeakSet => table().map(|it| entries(scope, it.indices().map(|at| (it, at)), false, limit)),
        Kind::MapIterator | Kind::SetIterator => {
            smallblock_builtins::copy_collection_iterator(scope.vm, object).map(|(copy, _)| {
                // The original keeps its table and that table's successors alive.
                let places = Vec::from_iter(std::iter::from_fn(|| table::advance(scope.vm, copy)));
                entries(scope, places.into_iter(), object.kind() == Kind::MapIterator, limit)
            })
        }
        Kind::WeakRef => table().map(|table| {
            Internals::WeakRef(scope.hold(table.indices().next().map_or(vm::Value::UNDEFINED, |it| table.key_at(it))))
        }),
        Kind::Generator | Kind::AsyncGenerator => {
            let coroutine = Coroutine::from_value(object.field(0));
            let state = match coroutine.state() {
                State::Suspended(_) => "suspended",
                State::Running => "running",
                State::Finished => "closed",
            };
            Some(Internals::Generator { state, function: scope.hold(coroutine.function()) })
        }
        _ => None,
    };
    Ok(found.unwrap_or(Internals::None))
}

fn entries<'s>(
    scope: &mut HandleScope<'s>,
    mut places: impl Iterator<Item = (Table, usize)>,
    has_keys: bool,
    limit: usize,
) -> Internals<'s> {
    let entry = |(table, index): (Table, usize)| match scope.hold(table.key_at(index)) {
        key if has_keys => (Some(key), scope.hold(table.value_at(index))),
        key => (None, key),
    };
    let first = Vec::from_iter(places.by_ref().take(limit).map(entry));
    Internals::Entries { count: first.len() + places.count(), first }
}

/// An object's private fields, whose names start with `#`.
pub fn private_fields<'s>(scope: &mut HandleScope<'s>, object: Local<Object>) -> Vec<(String, Local<'s, Value>)> {
    let object = object.inner(scope);
    let keys = own::stored_keys(scope.vm, object).into_iter();
    let field = |(key, _): (vm::PropertyKey, _)| {
        let name = key.as_symbol().filter(|symbol| symbol.is_private())?.description(scope.vm)?.to_utf8();
        let property = own::get(scope.vm, object, key).filter(|_| name.starts_with('#'))?;
        Some((name, scope.hold(property.value)))
    };
    keys.filter_map(field).collect()
}

/// Has a job call `callback` once the promise is settled, without asking it for a `then`. That counts as handling it.
pub fn on_settled(scope: &mut HandleScope, promise: Local<Promise>, callback: Local<Function>) {
    let (promise, callback) = (promise.inner::<promise::Promise>(scope), callback.raw(scope));
    promise.then(scope.vm, [callback; 2], None);
}

/// `Symbol.toStringTag`, whatever a script has done to `Symbol`.
pub fn to_string_tag<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Symbol> {
    scope.hold(vm::symbols::to_string_tag().raw())
}
