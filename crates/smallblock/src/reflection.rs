//! What a console or a serializer must see of a value, and no script can. Nothing here runs a script.

use smallblock_vm::{self as vm, Kind, PropertyKey, promise, proxy};

use crate::{Array, HandleScope, Local, Object, Promise, Proxy, Result, Value};

impl Local<'_, Object> {
    /// The built-in class whose internal slots the object has, whatever its prototype: `"Map"`, `"Uint8Array"`, `"Proxy"`,
    /// `"Number"`, `"Generator"`, `"Map Iterator"`, `"Module"`, ... An ordinary object's is `"Object"`, and that of one
    /// whose state has no name here is `"Opaque"`.
    ///
    /// ```
    /// smallblock::Context::new().scope(|scope| {
    ///     let disguised = scope.eval("Object.setPrototypeOf(new Set(), null)")?.cast::<smallblock::Object>()?;
    ///     assert_eq!(disguised.builtin_class(), "Set");
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub fn builtin_class(self) -> &'static str {
        macro_rules! classes {
            ($($same:ident)*; $($kind:pat => $name:literal,)*) => {
                match self.peek().kind().unwrap_or(Kind::Object) {
                    $(Kind::$same => stringify!($same),)*
                    $($kind => $name,)*
                }
            };
        }
        classes! {
            Object Array Error Date RegExp Map Set WeakMap WeakSet WeakRef Promise Generator AsyncGenerator
            ArrayBuffer SharedArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array
            Int32Array Uint32Array Float16Array Float32Array Float64Array BigInt64Array BigUint64Array;
            Kind::Arguments | Kind::MappedArguments => "Arguments",
            Kind::BooleanWrapper => "Boolean",
            Kind::NumberWrapper => "Number",
            Kind::StringWrapper => "String",
            Kind::SymbolWrapper => "Symbol",
            Kind::BigIntWrapper => "BigInt",
            Kind::MapIterator => "Map Iterator",
            Kind::SetIterator => "Set Iterator",
            Kind::ModuleNamespace => "Module",
            Kind::Proxy | Kind::CallableProxy => "Proxy",
            Kind::Function | Kind::NativeFunction | Kind::BoundFunction => "Function",
            _ => "Opaque",
        }
    }

    /// If this iterates over a map or a set: another iterator at the same place, and whether they yield entries.
    pub fn copy_collection_iterator<'s>(self, scope: &mut HandleScope<'s>) -> Option<(Local<'s, Object>, bool)> {
        let iterator = self.inner(scope);
        let (copy, yields_entries) = smallblock_builtins::copy_collection_iterator(scope.vm, iterator)?;
        Some((scope.hold(copy), yields_entries))
    }

    /// The own keys that are not indices, symbols last. A proxy has none.
    pub fn named_keys<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Array>> {
        let object: vm::Object = self.inner(scope);
        scope.attempt_value(|vm| {
            let (mut keys, named) = (vm::List::new(vm), vm::Array::new(vm));
            vm::object::own::append_keys(vm, object, vm::Attributes::empty(), true, &mut keys)?;
            keys.keys()
                .filter(|key| key.as_index().is_none())
                .map(PropertyKey::raw)
                .try_for_each(|key| named.push(vm, key))?;
            Ok(named)
        })
    }
}

impl Local<'_, Proxy> {
    /// `None` once the proxy is revoked.
    pub fn handler<'s>(self, scope: &mut HandleScope<'s>) -> Option<Local<'s, Object>> {
        proxy::target_and_handler(self.inner(scope)).map(|(_, handler)| scope.hold(handler))
    }
}

impl Local<'_, Promise> {
    /// The value or the reason, as [`outcome`](Self::outcome) has it, but a rejection stays unhandled.
    pub fn settlement<'s>(self, scope: &mut HandleScope<'s>) -> Option<Result<Local<'s, Value>, Local<'s, Value>>> {
        Some(match self.inner::<promise::Promise>(scope).outcome()? {
            Ok(value) => Ok(scope.hold(value)),
            Err(reason) => Err(scope.hold(reason)),
        })
    }
}
