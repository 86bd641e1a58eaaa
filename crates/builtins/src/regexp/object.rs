//! Regular expression objects. `lastIndex` is always their first property, and can never be deleted.

use smallblock_regexp::Flags;
use smallblock_vm::realm::Layout;
use smallblock_vm::{Attributes, Completion, Intrinsic, Kind, Object, ShapeId, Value, Vm, names};

use super::engine::Pattern;

const SOURCE: usize = 0;
const FLAGS: usize = 1;
const PATTERN: usize = 2;

#[derive(Clone, Copy)]
pub struct RegExp(Object);

#[inline(always)]
fn initial_shape(vm: &mut Vm) -> ShapeId {
    let properties = || [(names::last_index(), Attributes::WRITABLE)];
    vm.realm().shape_with(vm, Layout::RegExp, Kind::RegExp, Intrinsic::RegExpPrototype, properties)
}

/// Evaluates a literal that `compile_literal` has prepared.
pub fn instantiate_literal(vm: &mut Vm, compiled: Value) -> Object {
    RegExp::new(vm, &Pattern::from_value(compiled)).0
}

impl RegExp {
    #[inline]
    pub(super) fn new(vm: &mut Vm, pattern: &Pattern) -> Self {
        let shape = initial_shape(vm);
        Self::with_shape(vm, pattern, shape)
    }

    pub(super) fn with_prototype(vm: &mut Vm, pattern: &Pattern, prototype: Object) -> Self {
        let root = Object::root_shape(vm, Kind::RegExp, prototype.into(), 1);
        let shape = vm.shapes.add(root, names::last_index(), Attributes::WRITABLE);
        Self::with_shape(vm, pattern, shape)
    }

    #[inline(always)]
    fn with_shape(vm: &mut Vm, pattern: &Pattern, shape: ShapeId) -> Self {
        let regexp = Self(Object::of_kind(vm, Kind::RegExp, shape, &[Value::int(0)]));
        regexp.set_pattern(vm, pattern);
        regexp
    }

    #[inline(always)]
    pub(super) fn of(value: Value) -> Option<Self> {
        value.as_object().filter(|object| object.kind() == Kind::RegExp).map(Self)
    }

    /// The regular expression, if nothing that its methods read or write could run a script or fail.
    #[inline(always)]
    pub fn untouched(vm: &mut Vm, value: Value) -> Option<Self> {
        let regexp = Self::of(value)?;
        let is_untouched = regexp.0.shape() == initial_shape(vm)
            && vm.intrinsic(Intrinsic::RegExpPrototype).is_unaltered()
            && regexp.0.value_at(vm, 0).is_number();
        is_untouched.then_some(regexp)
    }

    /// As `untouched`, for the methods that also look for a species.
    pub(super) fn untouched_with_species(vm: &mut Vm, value: Value) -> Option<Self> {
        Self::untouched(vm, value).filter(|_| vm.realm().existing(Intrinsic::RegExp).is_none_or(Object::is_unaltered))
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub(super) fn flags(self) -> Flags {
        self.0.field(FLAGS).as_int().and_then(|bits| Flags::from_bits(bits as u8)).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn pattern(self) -> Pattern {
        Pattern::from_value(self.0.field(PATTERN))
    }

    #[inline(always)]
    pub(super) fn set_pattern(self, vm: &mut Vm, pattern: &Pattern) {
        let (source, flags) = (pattern.source(), pattern.regex().flags());
        self.0.set_field(vm, SOURCE, source.into());
        self.0.set_field(vm, FLAGS, Value::int(flags.bits().into()));
        self.0.set_field(vm, PATTERN, pattern.value());
    }

    #[inline(always)]
    pub(super) fn last_index(self, vm: &mut Vm) -> Completion<usize> {
        let is_in_slot = self.0.shape() == initial_shape(vm);
        let value = if is_in_slot { self.0.value_at(vm, 0) } else { self.0.get(vm, names::last_index())? };
        value.as_int().map_or_else(|| value.to_length(vm).map(|it| it as usize), |int| Ok(int.max(0) as usize))
    }

    #[inline(always)]
    pub(super) fn set_last_index(self, vm: &mut Vm, index: usize) -> Completion<()> {
        if self.0.shape() != initial_shape(vm) {
            return self.0.set(vm, names::last_index(), index.into());
        }
        self.0.set_value_at(vm, 0, index.into());
        Ok(())
    }
}
