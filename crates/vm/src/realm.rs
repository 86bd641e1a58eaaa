//! Realms: a global object, and the intrinsics, each made when it is first needed.

use std::cell::Cell;

use crate::cell::{Field, Header, Kind};
use crate::function::{Function, FunctionData};
use crate::gc::{self, Tracer};
use crate::object::{Object, watch};
use crate::shape::ShapeId;
use crate::table::Table;
use crate::{Value, Vm, handle, library};

macro_rules! counted {
    ($(#[$doc:meta])* $type:ident: $($name:ident,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($name),* }

        impl $type {
            pub const ALL: &[$type] = &[$($type::$name),*];
        }
    };
}

counted! {
    /// The objects that the library defines and that the engine or several properties refer to.
    Intrinsic:
    Object, ObjectPrototype,
    Function, FunctionPrototype,
    Array, ArrayPrototype,
    String, StringPrototype,
    Number, NumberPrototype,
    Boolean, BooleanPrototype,
    Symbol, SymbolPrototype,
    BigInt, BigIntPrototype,
    Date, DatePrototype,
    RegExp, RegExpPrototype,
    Error, ErrorPrototype,
    EvalError, EvalErrorPrototype,
    RangeError, RangeErrorPrototype,
    ReferenceError, ReferenceErrorPrototype,
    SyntaxError, SyntaxErrorPrototype,
    TypeError, TypeErrorPrototype,
    UriError, UriErrorPrototype,
    AggregateError, AggregateErrorPrototype,
    SuppressedError, SuppressedErrorPrototype,
    Map, MapPrototype,
    Set, SetPrototype,
    WeakMap, WeakMapPrototype,
    WeakSet, WeakSetPrototype,
    WeakRef, WeakRefPrototype,
    FinalizationRegistry, FinalizationRegistryPrototype,
    Promise, PromisePrototype,
    Iterator, IteratorPrototype,
    GeneratorFunction, GeneratorFunctionPrototype,
    AsyncFunction, AsyncFunctionPrototype,
    AsyncGeneratorFunction, AsyncGeneratorFunctionPrototype,
    DisposableStack, DisposableStackPrototype,
    AsyncDisposableStack, AsyncDisposableStackPrototype,
    ArrayBuffer, ArrayBufferPrototype,
    SharedArrayBuffer, SharedArrayBufferPrototype,
    DataView, DataViewPrototype,
    TypedArray, TypedArrayPrototype,
    Int8Array, Int8ArrayPrototype,
    Uint8Array, Uint8ArrayPrototype,
    Uint8ClampedArray, Uint8ClampedArrayPrototype,
    Int16Array, Int16ArrayPrototype,
    Uint16Array, Uint16ArrayPrototype,
    Int32Array, Int32ArrayPrototype,
    Uint32Array, Uint32ArrayPrototype,
    Float32Array, Float32ArrayPrototype,
    Float64Array, Float64ArrayPrototype,
    Float16Array, Float16ArrayPrototype,
    BigInt64Array, BigInt64ArrayPrototype,
    BigUint64Array, BigUint64ArrayPrototype,
    Global,
    Math,
    Json,
    Reflect,
    Proxy,
    Atomics,
    GeneratorPrototype,
    AsyncGeneratorPrototype,
    AsyncIteratorPrototype,
    AsyncFromSyncIteratorPrototype,
    ArrayIteratorPrototype,
    MapIteratorPrototype,
    SetIteratorPrototype,
    StringIteratorPrototype,
    RegExpStringIteratorPrototype,
    IteratorHelperPrototype,
    IteratorWrapperPrototype,
    CallSitePrototype,
    ArrayValues,
    ArrayToString,
    ThrowTypeError,
    Eval,
    ParseInt,
    ParseFloat,
    MapEntries,
    SetValues,
    TypedArrayValues,
    StringTrimStart,
    StringTrimEnd,
    DateToUtcString,
    DisposableStackDispose,
    AsyncDisposableStackDispose,
    ErrorStackGetter,
    ErrorStackSetter,
}

counted! {
    /// Shapes with properties that the engine and the library make often.
    Layout:
    NativeFunction, SloppyArguments, StrictArguments, MappedArguments, IteratorResult,
    DataDescriptor, AccessorDescriptor, RegExp, MatchArray,
}

#[repr(C)]
pub struct RealmCell {
    header: Header,
    host: Field<Option<Function>>,
    lexicals: Field<Option<Object>>,
    /// The realm's modules, and what the host and optional parts of the library supply: see `supplied::Key`.
    pub(crate) supplied: Field<Option<Table>>,
    intrinsics: [Field<Option<Object>>; Intrinsic::ALL.len()],
    /// For a prototype, the shape of its instances when they are new.
    instance_shapes: [Cell<ShapeId>; Intrinsic::ALL.len()],
    layouts: [Cell<ShapeId>; Layout::ALL.len()],
}

handle!(pub Realm(RealmCell) if |kind| kind == Kind::Realm);

impl Realm {
    /// Call it inside `Vm::enter`, and keep the result where the collector can see it.
    pub fn new(vm: &mut Vm) -> Self {
        let cell = RealmCell {
            header: Header::new(Kind::Realm, 0, 0),
            host: Field::new(None),
            lexicals: Field::new(None),
            supplied: Field::new(None),
            intrinsics: [const { Field::new(None) }; _],
            instance_shapes: [const { Cell::new(ShapeId::NONE) }; _],
            layouts: [const { Cell::new(ShapeId::NONE) }; _],
        };
        let realm = Self(gc::allocate(vm, cell, 0));
        vm.only_realm = (vm.realm_count == 0).then_some(realm);
        let data = FunctionData::allocate(vm, realm, ShapeId::NONE, None);
        let host = Function::host(vm, data);
        realm.0.write_some(vm, &realm.0.host, host);
        vm.realm_count += 1;
        vm.shared_cache.clear();
        vm.in_realm(realm, |vm| {
            vm.intrinsic(Intrinsic::ObjectPrototype).become_(Object::IMMUTABLE_PROTOTYPE);
            let global = vm.intrinsic(Intrinsic::Global);
            let lexicals = Object::new(vm, Kind::Object, Some(global));
            watch::watch(vm, lexicals);
            realm.0.write_some(vm, &realm.0.lexicals, lexicals);
        });
        realm
    }

    /// The callee of the frames that the host runs in.
    #[inline(always)]
    pub(crate) fn host(self) -> Function {
        self.0.host.get().expect("set when the realm is made")
    }

    /// Holds the top-level `let`, `const` and class bindings. Its prototype is the global object.
    #[inline]
    pub fn lexicals(self) -> Object {
        self.0.lexicals.get().expect("set when the realm is made")
    }

    /// The intrinsic, if anything has needed it yet.
    #[inline(always)]
    pub fn existing(self, intrinsic: Intrinsic) -> Option<Object> {
        self.0.intrinsics[intrinsic as usize].get()
    }

    /// The shape of a new object of the current realm with that prototype.
    #[inline(always)]
    pub fn instance_shape(self, vm: &mut Vm, kind: Kind, prototype: Intrinsic) -> ShapeId {
        let shape = self.0.instance_shapes[prototype as usize].get();
        if shape != ShapeId::NONE && vm.shapes[shape].root.kind == kind {
            shape
        } else {
            self.make_instance_shape(vm, kind, prototype)
        }
    }

    #[cold]
    fn make_instance_shape(self, vm: &mut Vm, kind: Kind, prototype: Intrinsic) -> ShapeId {
        let object = vm.intrinsic(prototype);
        let shape = Object::root_shape(vm, kind, object.into(), Object::usual_capacity(kind));
        self.0.instance_shapes[prototype as usize].set(vm.shapes.keep(shape));
        shape
    }

    /// The current realm's shape for a layout, which `make` builds the first time.
    #[inline(always)]
    pub fn shape(self, vm: &mut Vm, layout: Layout, make: impl FnOnce(&mut Vm) -> ShapeId) -> ShapeId {
        let slot = &self.0.layouts[layout as usize];
        #[cold]
        fn fill(vm: &mut Vm, slot: &Cell<ShapeId>, make: impl FnOnce(&mut Vm) -> ShapeId) {
            let shape = make(vm);
            slot.set(vm.shapes.keep(shape));
        }
        if slot.get() == ShapeId::NONE {
            fill(vm, slot, make);
        }
        slot.get()
    }

    /// As `shape`, for an object with the given properties inline.
    #[inline(always)]
    pub fn shape_with<const N: usize>(
        self,
        vm: &mut Vm,
        layout: Layout,
        kind: Kind,
        prototype: Intrinsic,
        properties: impl FnOnce() -> [(crate::PropertyKey, crate::Attributes); N],
    ) -> ShapeId {
        self.shape(vm, layout, |vm| {
            let prototype = vm.intrinsic(prototype);
            let root = Object::root_shape(vm, kind, prototype.into(), if kind.is_callable() { 0 } else { N as u8 });
            properties().into_iter().fold(root, |shape, (key, attributes)| vm.shapes.add(shape, key, attributes))
        })
    }

    pub(crate) fn trace(self, tracer: &mut Tracer) {
        let objects = self.0.intrinsics.iter().chain([&self.0.lexicals]).filter_map(Field::get);
        objects.map(Value::from).chain(self.0.host.get().map(Value::from)).for_each(|value| tracer.visit(value));
        self.0.supplied.get().inspect(|&table| tracer.visit(table));
        self.0.instance_shapes.iter().chain(&self.0.layouts).for_each(|shape| tracer.visit_shape(shape.get()));
    }
}

impl Vm {
    /// An intrinsic of the current realm.
    #[inline(always)]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> Object {
        self.realm().existing(intrinsic).unwrap_or_else(|| instantiate(self, intrinsic))
    }
}

#[cold]
fn instantiate(vm: &mut Vm, intrinsic: Intrinsic) -> Object {
    let (realm, object) = (vm.realm(), (vm.library.definition)(intrinsic).instantiate(vm));
    if let additions @ [_, ..] = (vm.library.additions)(intrinsic) {
        library::declare(vm, object, additions);
    }
    realm.0.write_some(vm, &realm.0.intrinsics[intrinsic as usize], object);
    object
}
