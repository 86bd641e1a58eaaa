//! Operations too rare to deserve an opcode. Each takes the listed values and yields one (`undefined` unless said).
//!
//! A `key` has been through `ToPropertyKey`, or is a constant. A `name` is a string. Flags are integer constants.

macro_rules! runtime {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Runtime { $($(#[$doc])* $name),* }

        impl Runtime {
            pub const ALL: &[Runtime] = &[$(Runtime::$name),*];
        }
    };
}

runtime! {
    /// `(class: ErrorClass, message)`. Never returns.
    ThrowError,
    /// `(value)`: the object, or a `TypeError` for `null` and `undefined`.
    ToObject,
    /// `(strings...)`: the pieces of a template literal, joined.
    Concatenate,
    /// `(value, first property's name or undefined)`: throws V8's "Cannot destructure" error, which quotes the
    /// instruction's subject, if the value is nullish.
    CheckDestructurable,

    /// `(declarations: Constant::Array of name, GlobalDeclaration, name, ...; deletable: boolean)`: checks a script's or
    /// sloppy global eval's top-level names against those that exist, then creates them all.
    DeclareGlobals,
    /// `(name, closure, deletable: boolean)`: gives a `GlobalDeclaration::Function` its value.
    InitializeGlobalFunction,
    /// `(name, value)`: ends the dead zone of a top-level `let`, `const` or class.
    InitializeGlobalLexical,
    /// `(name, closure)`: assigns a `GlobalDeclaration::BlockFunction`, unless a global lexical binding has the name.
    SetGlobalBlockFunction,
    /// `(name)`: a sloppy `delete name`; a boolean.
    DeleteGlobal,
    /// `()`: `this` at a script's top level.
    GlobalThis,

    /// `(object, name)`: whether a `with` object has the name and does not list it as unscopable.
    /// Bytecode then uses ordinary property access on the object.
    WithHas,
    /// `()`: an object without a prototype, to hold the `var`s that a sloppy direct eval adds to a function.
    /// Bytecode searches it with `In`, as one more scope.
    NewVariableObject,
    /// `(callee)`: whether it is this realm's `eval`; a boolean.
    IsEval,
    /// `(source, environment, index into FunctionCode::eval_scopes)`: a direct eval. The code becomes a closure over the
    /// environment, called with `undefined` as `this`: like an arrow, it finds `this` and `new.target` in environments.
    DirectEval,
    /// `(arguments, environment, slots: Constant::Array)`: aliases a new arguments object's element `i` with the
    /// environment's slot `slots[i]`, where that is not -1.
    MapArguments,

    /// `(callee, this, array)`: a call with spread arguments.
    CallWithArray,
    /// `(callee, new target, array)`.
    ConstructWithArray,
    /// `(array, iterable)`: appends all that the iterable yields to an array under construction.
    AppendSpread,
    /// `(iterable)`: an array of its values, only to be read at once. It may be the iterable itself.
    Spread,
    /// `(array, record)`: appends what is left in an `IteratorOpen` record.
    AppendRest,
    /// `(target, source, excluded keys...)`: object spread and rest. A nullish source adds nothing.
    CopyProperties,
    /// `(object, value)`: `__proto__: value` in a literal.
    SetLiteralPrototype,
    /// `(object, key, closure, MethodKind, enumerable: boolean)`. Does not name the closure.
    DefineMethod,
    /// `(closure, key, MethodKind)`: names an anonymous function or class after a computed key, with the kind's prefix.
    SetFunctionName,
    /// `(object, key, value)`: a strict assignment in a function that is not.
    SetStrict,
    /// `(name, value)`: likewise, to a global variable.
    SetGlobalStrict,
    /// `(object, key)`: a strict `delete` in a function that is not; `true`.
    DeleteStrict,

    /// `(constructor closure, heritage or the hole)`: links a class to its parent, and yields its new prototype object.
    /// The generator keeps home objects, field initializers and computed field keys in the class's scope.
    NewClass,
    /// `(description)`: a new private name. A field's description is `#x`; a brand's is the class's name.
    NewPrivateName,
    /// `(object, private name)`: `#x in object`; a boolean.
    HasPrivate,
    /// `(home object's prototype, key, this)`: `super[key]`. The key may be unconverted.
    GetSuper,
    /// `(home object's prototype, key, value, this, strict: boolean)`. The key may be unconverted.
    SetSuper,
    /// `(returned value, this or the hole)`: what a derived constructor returns, or the fitting error.
    /// The error belongs to the caller's realm.
    DerivedResult,

    /// `(callee)`: the coroutine of the running generator, async function, async generator or module, as its
    /// `FunctionInfo` says. A generator makes it after binding its parameters, then suspends with `Start`. An async
    /// function makes it first of all. A module makes it, hoists its functions, and suspends with `Start`.
    /// Generators, async generators and modules end by plain `Return` or by throwing.
    NewCoroutine,
    /// `(coroutine, value)`: resolves an async function's promise, and yields it for the function to return.
    AsyncResolve,
    /// `(coroutine, error)`: likewise, from a handler around the parameters and the body.
    AsyncReject,
    /// `(iterable)`: its synchronous iterator object, for `yield*`.
    GetIterator,
    /// `(iterable)`: its async iterator object, or a wrapper around its synchronous one.
    GetAsyncIterator,
    /// `(value)`: throws "Iterator result ... is not an object" unless it is one.
    CheckIteratorResult,

    /// `(value, is async: boolean)`: the function that disposes of a `using` resource when called with it as `this`;
    /// `undefined` for a nullish resource.
    GetDisposer,
    /// `(error, suppressed)`: a `SuppressedError`.
    NewSuppressedError,

    /// `(specifier, options, is source: boolean)`: the promise of `import(...)` or `import.source(...)`.
    DynamicImport,
    /// `()`: the `import.meta` of the module that the running function's source belongs to.
    ImportMeta,
}

/// The first argument of `Runtime::ThrowError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    Type,
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalDeclaration {
    Var,
    Function,
    Let,
    Const,
    /// Annex B's `var` for a function in a block: silently left out if it would conflict.
    BlockFunction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}
