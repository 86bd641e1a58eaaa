//! Indexed access to any object, quick for dense arrays.
//!
//! Each slow path polls, so a loop over a length that a script chose need not.

use smallblock_vm::convert::MAX_SAFE_INTEGER;
use smallblock_vm::{
    Array, Call, Completion, Intrinsic, Kind, Object, PropertyKey, Throw, Value, Vm, error, function, names, proxy,
    symbols,
};

use crate::receiver;

/// An array longer than this gets its storage as it is filled.
const LONGEST_PRESIZED: u64 = 1 << 25;
/// Storage for so few elements need not be weighed against the heap's limit.
const LONGEST_UNCHECKED: u64 = 1024;

/// An object, and the length that it had when a method began.
#[derive(Clone, Copy)]
pub struct ArrayLike {
    pub object: Object,
    pub length: u64,
    /// False for `toSorted` and the methods of typed arrays, which visit every index.
    pub has_holes: bool,
}

/// `this`, for a method of `Array.prototype`.
#[inline]
pub fn this_object(vm: &mut Vm, call: Call) -> Completion<Object> {
    if call.this().is_nullish() { Err(nullish_receiver(vm, call)) } else { call.this().to_object(vm) }
}

#[cold]
fn nullish_receiver(vm: &mut Vm, call: Call) -> Throw {
    error::type_error(vm, &format!("Array.prototype.{} called on null or undefined", receiver::method_name(call)))
}

impl ArrayLike {
    #[inline(always)]
    pub fn this(vm: &mut Vm, call: Call) -> Completion<Self> {
        match call.this().cast::<Array>() {
            Some(array) => Ok(array.into()),
            None => this_object(vm, call).and_then(|object| Self::of(vm, object)),
        }
    }

    #[inline]
    pub fn of(vm: &mut Vm, object: Object) -> Completion<Self> {
        Ok(Self { object, length: object.array_like_length(vm)?, has_holes: true })
    }

    /// The array, if it is plain, still has this length, and has storage for all of it.
    #[inline(always)]
    pub fn as_dense(self, vm: &Vm) -> Option<Array> {
        let array = self.object.cast::<Array>()?;
        let is_whole = u64::from(array.length()) == self.length && self.length <= array.capacity() as u64;
        (is_whole && array.is_plain(vm)).then_some(array)
    }

    /// Storage from which every index below the length may be read, a hole being an absent element.
    /// Frozen arrays and `arguments` objects have it too. Scripts must not see the result.
    #[inline(always)]
    pub fn readable(self, vm: &Vm) -> Option<Array> {
        let elements = self.object.kind().has_array_layout().then(|| self.object.elements())??;
        (self.length <= elements.dense(vm).len() as u64 && vm.prototypes_lack_elements()).then_some(elements)
    }

    #[inline(always)]
    fn stored(self, index: u64) -> Option<Value> {
        self.object.kind().has_array_layout().then(|| self.object.elements()?.element(index as usize))?
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: u64) -> Completion {
        self.stored(index).map_or_else(|| self.get_slowly(vm, index), Ok)
    }

    fn get_slowly(self, vm: &mut Vm, index: u64) -> Completion {
        vm.poll()?;
        self.object.get_index(vm, index)
    }

    /// The element, unless it is a hole.
    #[inline(always)]
    pub fn find(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        self.stored(index).map_or_else(|| self.find_slowly(vm, index), |value| Ok(Some(value)))
    }

    fn find_slowly(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        vm.poll()?;
        if self.object.cast().is_some_and(|array: Array| array.is_plain(vm)) && index < u32::MAX.into() {
            return Ok(None);
        }
        let key = PropertyKey::from_integer(vm, index);
        (!self.has_holes || self.object.has(vm, key)?).then(|| self.object.get(vm, key)).transpose()
    }

    /// Assigns an element, or deletes it for `None`.
    pub fn put(self, vm: &mut Vm, index: u64, value: Option<Value>) -> Completion<()> {
        vm.poll()?;
        let key = PropertyKey::from_integer(vm, index);
        match value {
            Some(value) => self.object.set(vm, key, value),
            None => self.object.delete_or_throw(vm, key),
        }
    }

    /// Copies `count` elements and holes, starting at the top if `is_descending`.
    pub fn copy_within(self, vm: &mut Vm, from: u64, to: u64, count: u64, is_descending: bool) -> Completion<()> {
        (0..count).map(|step| if is_descending { count - 1 - step } else { step }).try_for_each(|offset| {
            let value = self.find(vm, from + offset)?;
            self.put(vm, to + offset, value)
        })
    }
}

impl From<Array> for ArrayLike {
    #[inline(always)]
    fn from(array: Array) -> Self {
        Self { object: *array, length: array.length().into(), has_holes: true }
    }
}

pub fn set_length(vm: &mut Vm, object: Object, length: u64) -> Completion<()> {
    match object.cast::<Array>() {
        Some(array) if array.is_plain(vm) && u64::from(array.length()) == length => Ok(()),
        _ => object.set(vm, names::length(), length.into()),
    }
}

/// Defines an element of a method's result.
#[inline(always)]
pub fn create_element(vm: &mut Vm, object: Object, index: u64, value: Value) -> Completion<()> {
    match object.cast::<Array>().filter(|array| index < array.capacity() as u64 && array.is_plain(vm)) {
        Some(array) => {
            array.store(vm, index as usize, value);
            Ok(())
        }
        None => create_element_slowly(vm, object, index, value),
    }
}

fn create_element_slowly(vm: &mut Vm, object: Object, index: u64, value: Value) -> Completion<()> {
    if let Some(array) = object.cast::<Array>()
        && array.is_plain(vm)
        && index == array.length().into()
        && index == array.capacity() as u64
    {
        return array.push(vm, value);
    }
    let key = PropertyKey::from_integer(vm, index);
    object.create(vm, key, value)
}

pub fn check_safe_length(vm: &mut Vm, length: u64) -> Completion<u64> {
    if length > MAX_SAFE_INTEGER { Err(error::type_error(vm, "Invalid array length")) } else { Ok(length) }
}

#[cold]
pub fn invalid_length(vm: &mut Vm) -> Throw {
    error::range_error(vm, "Invalid array length")
}

/// Fills a new array with `length` holes.
#[inline]
pub fn presize(vm: &mut Vm, array: Array, length: u64) -> Completion<Array> {
    let Ok(checked) = u32::try_from(length) else { return Err(invalid_length(vm)) };
    if (1..=LONGEST_UNCHECKED).contains(&length) && array.capacity() == 0 {
        array.make_storage(vm, length as usize);
    } else if length <= LONGEST_PRESIZED {
        array.reserve(vm, length as usize)?;
    }
    array.set_length(vm, checked);
    Ok(array)
}

/// `new constructor(length)`, or for `None` an ordinary array of that length.
#[inline]
pub fn create_with(vm: &mut Vm, constructor: Option<Value>, length: u64) -> Completion<Object> {
    if let Some(constructor) = constructor {
        return constructor.construct(vm, &[length.into()], None);
    }
    let array = Array::new(vm);
    presize(vm, array, length).map(|array| *array)
}

/// The constructor of arrays derived from `original`, unless they are ordinary.
/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
#[inline]
pub fn species(vm: &mut Vm, original: Object) -> Completion<Option<Value>> {
    if has_ordinary_species(vm, original) { Ok(None) } else { look_up_species(vm, original) }
}

/// Whether `species` is sure to find nothing, without looking.
#[inline]
pub fn has_ordinary_species(vm: &mut Vm, original: Object) -> bool {
    let realm = vm.realm();
    original.kind() == Kind::Array
        && original.shape() == realm.instance_shape(vm, Kind::Array, Intrinsic::ArrayPrototype)
        && [Intrinsic::ArrayPrototype, Intrinsic::Array]
            .iter()
            .all(|&it| realm.existing(it).is_none_or(Object::is_unaltered))
}

fn look_up_species(vm: &mut Vm, original: Object) -> Completion<Option<Value>> {
    if !proxy::is_array(vm, original.into())? {
        return Ok(None);
    }
    let mut constructor = original.get(vm, names::constructor())?;
    if let Some(function) = constructor.as_constructor() {
        let realm = function::realm_of(vm, *function)?;
        if realm != vm.realm() && realm.existing(Intrinsic::Array) == Some(*function) {
            return Ok(None);
        }
    }
    if constructor.is_object() {
        constructor = constructor.get(vm, symbols::species())?;
        if constructor.is_null() {
            return Ok(None);
        }
    }
    if constructor.is_undefined() || constructor == vm.intrinsic(Intrinsic::Array).into() {
        return Ok(None);
    }
    match constructor.as_constructor() {
        Some(_) => Ok(Some(constructor)),
        None => Err(error::type_error(vm, "object.constructor[Symbol.species] is not a constructor")),
    }
}

#[inline]
pub fn species_create(vm: &mut Vm, original: Object, length: u64) -> Completion<Object> {
    let constructor = species(vm, original)?;
    create_with(vm, constructor, length)
}
