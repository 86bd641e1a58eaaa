//! Function objects. Every callable object has this layout, so that a call is the same whatever it reaches.
//!
//! A new function has no properties. It gains `length`, `name` and `prototype` when something first asks for one of
//! them or changes the object.

mod call;
mod data;

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::Arc;

pub(crate) use call::prototype_or;
pub(crate) use call::run_machine_code;
pub use call::{Call, MAX_ARGUMENTS, call_native, instance_for, instance_shape_for, prototype_for, realm_of, run};
pub use data::{FunctionData, MachineCode};
use smallblock_bytecode::{FunctionInfo, FunctionKind};

use crate::cell::{Field, Gc, Header, Kind};
use crate::key::PropertyKey;
use crate::library::Native;
use crate::object::{Attributes, Object, ObjectCell, Property, PropertyCell, own, watch};
use crate::realm::{Intrinsic, Layout};
use crate::record::Record;
use crate::shape::{Mode, Root, ShapeId};
use crate::string::{JsString, names};
use crate::{Value, Vm, extends_object, gc, handle};

#[repr(C)]
pub struct FunctionCell {
    object: ObjectCell,
    /// A script function's environment, or a native function's captures.
    environment: Field<Value>,
    data: Gc<FunctionData>,
    /// The cell of a script function's `prototype`, once it has been a `new.target`. A native function's name.
    detail: Field<Option<Value>>,
    /// A script function's instance shape, and how often it has been used. A native function's `Native`.
    raw: Cell<u64>,
}

handle!(pub Function(FunctionCell) if |kind| kind.is_callable());
extends_object!(Function);

/// How many instances are made before their inline capacity is cut to what they used.
const INSTANCES_BEFORE_TRIMMING: u64 = 8;
const SPARE_INSTANCE_SLOTS: usize = 12;

impl Function {
    pub const ENVIRONMENT: usize = offset_of!(FunctionCell, environment);
    pub const DATA: usize = offset_of!(FunctionCell, data);
    pub const SIZE: usize = size_of::<FunctionCell>();

    #[inline]
    fn allocate(vm: &mut Vm, header: Header, environment: Value, data: Gc<FunctionData>, raw: u64) -> Self {
        vm.shape_in_use = header.shape();
        let object = ObjectCell { header, slots: Field::new(None) };
        let cell = FunctionCell {
            object,
            environment: Field::new(environment),
            data,
            detail: Field::new(None),
            raw: raw.into(),
        };
        Self(gc::allocate(vm, cell, 0))
    }

    /// The header of a function that has no properties yet.
    pub(crate) fn header(kind: Kind, shape: ShapeId, is_constructor: bool) -> Header {
        let header = Header::new(kind, shape.0, 0);
        header.extra.set(if is_constructor { Object::CONSTRUCTOR } else { 0 });
        header
    }

    #[inline(always)]
    pub(crate) fn bare_shape(vm: &mut Vm, kind: Kind, prototype: Value, mode: Mode) -> ShapeId {
        watch::adopt_prototype(vm, prototype);
        vm.shapes.shared(Root { prototype, kind, mode, inline_capacity: 0, is_extensible: true })
    }

    /// A closure of a script function.
    #[inline]
    pub fn new(vm: &mut Vm, data: Gc<FunctionData>, environment: Value) -> Self {
        data.closure_count.set(data.closure_count.get().saturating_add(1));
        Self::allocate(vm, data.closure_header(), environment, data, 0)
    }

    /// A native function of the current realm, which finds `captures` through `Call::capture`.
    pub fn native(vm: &mut Vm, native: &'static Native, captures: &[Value]) -> Self {
        let shape = vm.realm().shape(vm, Layout::NativeFunction, |vm| {
            let prototype = vm.intrinsic(Intrinsic::FunctionPrototype);
            Self::bare_shape(vm, Kind::NativeFunction, prototype.into(), Mode::Unmaterialized)
        });
        Self::with_header(vm, Self::header(Kind::NativeFunction, shape, native.is_constructor), native, captures)
    }

    /// A bound function or callable proxy. It gets no properties of its own accord.
    pub fn exotic(
        vm: &mut Vm,
        kind: Kind,
        prototype: Value,
        is_constructor: bool,
        native: &'static Native,
        captures: &[Value],
    ) -> Self {
        assert!(matches!(kind, Kind::BoundFunction | Kind::CallableProxy));
        let shape = Self::bare_shape(vm, kind, prototype, Mode::Fast);
        Self::with_header(vm, Self::header(kind, shape, is_constructor), native, captures)
    }

    /// Binds a function that `has_original_properties`, from which the result gets its own when they are first needed.
    /// The captures are as for `Builtin::BoundFunction`.
    #[inline]
    pub fn bind_lazily(self, vm: &mut Vm, native: &'static Native, captures: &[Value]) -> Self {
        let shape = Self::bare_shape(vm, Kind::BoundFunction, vm.shapes.prototype(self.shape()), Mode::Unmaterialized);
        Self::with_header(vm, Self::header(Kind::BoundFunction, shape, self.is_constructor()), native, captures)
    }

    /// The cell of a function that has no properties, for machine code to make others like it.
    pub fn words(self) -> [u64; Self::SIZE / 8] {
        let mut words = [0; _];
        words[0] = Self::header(self.kind(), self.shape(), self.is_constructor()).bits();
        words[offset_of!(FunctionCell, raw) / 8] = self.0.raw.get();
        words
    }

    /// Whether this is a script or native function whose `name` and `length` nothing has looked at or changed.
    #[inline]
    pub fn has_original_properties(self, vm: &Vm) -> bool {
        self.kind() != Kind::BoundFunction && vm.shapes[self.shape()].root.mode == Mode::Unmaterialized
    }

    #[inline]
    pub(crate) fn with_header(vm: &mut Vm, header: Header, native: &'static Native, captures: &[Value]) -> Self {
        vm.shape_in_use = header.shape();
        let captures = if captures.is_empty() { Value::UNDEFINED } else { Record::new(vm, captures).into() };
        let data = vm.realm().host().data();
        Self::allocate(vm, header, captures, data, std::ptr::from_ref(native) as u64)
    }

    /// The function that stands for the host in a realm's frames.
    pub(crate) fn host(vm: &mut Vm, data: Gc<FunctionData>) -> Self {
        static HOST: Native = Native::new("", 0, |_, _| Ok(Value::UNDEFINED));
        let shape = Self::bare_shape(vm, Kind::NativeFunction, Value::NULL, Mode::Fast);
        Self::allocate(
            vm,
            Self::header(Kind::NativeFunction, shape, false),
            Value::UNDEFINED,
            data,
            &raw const HOST as u64,
        )
    }

    /// Gives a new native function a name other than its `Native`'s.
    pub fn set_native_name(self, vm: &mut Vm, name: JsString) {
        assert!(self.kind() != Kind::Function);
        self.0.write_some(vm, &self.0.detail, name.into());
    }

    #[inline(always)]
    pub fn data(self) -> Gc<FunctionData> {
        self.0.data
    }

    #[inline(always)]
    pub fn environment(self) -> Value {
        self.0.environment.get()
    }

    /// A script function's description.
    #[inline]
    pub fn info(&self) -> Option<&Arc<FunctionInfo>> {
        self.0.data.info.as_ref()
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    pub fn as_native(self) -> Option<&'static Native> {
        // SAFETY: every other kind of callable object holds the address of a static `Native`.
        (self.kind() != Kind::Function).then(|| unsafe { &*(self.0.raw.get() as *const Native) })
    }

    #[inline]
    pub fn captures(self) -> Option<Record> {
        self.as_native().and(self.environment().cast())
    }

    /// The name that the function was made with.
    pub fn original_name(self, vm: &mut Vm) -> JsString {
        match (self.info(), self.as_native()) {
            (Some(info), _) => JsString::atom(vm, (&info.name).into()),
            (_, native) => self.given_name().unwrap_or_else(|| JsString::new(vm, native.map_or("", |it| it.name))),
        }
    }

    /// What [`set_native_name`](Self::set_native_name) was given.
    pub(crate) fn given_name(self) -> Option<JsString> {
        self.0.detail.get()?.as_string()
    }

    pub(crate) fn instance_shape(self) -> Option<ShapeId> {
        Some(ShapeId(self.0.raw.get() as u32)).filter(|&shape| self.kind() == Kind::Function && shape != ShapeId::NONE)
    }

    /// The shape of objects made with this script function as `new.target`, and the cell that vouches for it while it is constant.
    #[inline]
    pub fn settled_instance_shape(self) -> Option<(ShapeId, PropertyCell)> {
        let cell = self.0.detail.get()?.cast::<PropertyCell>().filter(|cell| cell.is_constant())?;
        (self.0.raw.get() >> 32 >= INSTANCES_BEFORE_TRIMMING).then_some((self.instance_shape()?, cell))
    }

    /// For a generator function, the shape of its generators, if its `prototype` is an object.
    #[inline]
    pub(crate) fn generator_shape(self, vm: &mut Vm, kind: Kind) -> Option<ShapeId> {
        let prototype = self.value().peek(vm, names::prototype()).filter(|it| it.is_object())?;
        if self.instance_shape().is_none_or(|shape| vm.shapes.prototype(shape) != prototype) {
            let shape = Object::root_shape(vm, kind, prototype, 0);
            self.0.raw.set(vm.shapes.keep(shape).0.into());
        }
        self.instance_shape()
    }

    /// The shape for one more instance, if `prototype` is a data property that holds an object.
    fn next_instance_shape(self, vm: &mut Vm) -> Option<ShapeId> {
        let cell = self.0.detail.get().and_then(Value::cast::<PropertyCell>);
        let shape = match self.instance_shape().filter(|_| cell.is_some_and(PropertyCell::is_constant)) {
            Some(shape) => shape,
            None => {
                cell.inspect(|cell| cell.kill(vm));
                let cell =
                    watch::resolve(vm, self.into(), names::prototype()).filter(|cell| cell.value().is_object())?;
                watch::adopt_prototype(vm, cell.value());
                let inline_capacity = Object::rounded_capacity(self.expected_properties(vm) + SPARE_INSTANCE_SLOTS);
                let root = Root {
                    prototype: cell.value(),
                    kind: Kind::Object,
                    mode: Mode::Fast,
                    inline_capacity,
                    is_extensible: true,
                };
                let shape = vm.shapes.unshared(root);
                self.0.write_some(vm, &self.0.detail, cell.into());
                self.0.raw.set(vm.shapes.keep(shape).0.into());
                shape
            }
        };
        self.0.raw.set(self.0.raw.get() + (1 << 32));
        if self.0.raw.get() >> 32 == INSTANCES_BEFORE_TRIMMING {
            vm.shapes.trim(shape);
        }
        Some(shape)
    }

    /// How many properties this constructor and its parent classes visibly add.
    fn expected_properties(self, vm: &Vm) -> usize {
        let classes = std::iter::successors(Some(self), |class| class.direct_prototype(vm)?.cast()).take(16);
        classes.filter_map(|class| Some(usize::from(class.info()?.compiled()?.expected_properties))).sum()
    }
}

/// Makes a function's first properties if `key` could be one of them.
#[inline(always)]
pub(crate) fn materialize_for(vm: &mut Vm, object: Object, key: PropertyKey) {
    if object.kind().is_callable() && [names::prototype(), names::name(), names::length()].contains(&key) {
        materialize(vm, object);
    }
}

#[inline(always)]
pub(crate) fn materialize(vm: &mut Vm, object: Object) {
    if let Some(function) = object.cast().filter(|_| vm.shapes[object.shape()].root.mode == Mode::Unmaterialized) {
        add_first_properties(vm, function);
    }
}

fn add_first_properties(vm: &mut Vm, function: Function) {
    let root = vm.shapes[function.shape()].root;
    function.set_shape(vm.shapes.shared(Root { mode: Mode::Fast, ..root }), &vm.shapes);
    let bound = function.captures().filter(|_| function.kind() == Kind::BoundFunction);
    let origin = bound.and_then(|captures| captures.get(0).cast()).unwrap_or(function);
    let length = origin.info().map_or(origin.as_native().map_or(0, |it| it.length.into()), |info| info.length);
    let length = usize::from(length).saturating_sub(bound.map_or(0, |captures| captures.length() - 2));
    own::put(vm, *function, names::length(), Property::new(length, Attributes::CONFIGURABLE));
    let mut name = origin.original_name(vm);
    if bound.is_some() {
        name = names::bound().raw().to_js_string(vm).and_then(|prefix| prefix.concat(vm, name)).unwrap_or(name);
    }
    own::put(vm, *function, names::name(), Property::new(name, Attributes::CONFIGURABLE));

    let Some(info) = function.info().filter(|it| it.is_generator || it.kind == FunctionKind::Normal && !it.is_async)
    else {
        return;
    };
    let prototype = vm.in_realm(function.data().realm, |vm| match (info.is_generator, info.is_async) {
        (true, true) => Object::instance(vm, Kind::Object, Intrinsic::AsyncGeneratorPrototype),
        (true, false) => Object::instance(vm, Kind::Object, Intrinsic::GeneratorPrototype),
        (false, _) => {
            let prototype = Object::plain(vm);
            own::put(vm, prototype, names::constructor(), Property::new(function, Attributes::HIDDEN));
            prototype
        }
    });
    own::put(vm, *function, names::prototype(), Property::new(prototype, Attributes::WRITABLE));
}
