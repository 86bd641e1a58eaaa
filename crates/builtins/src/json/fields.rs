//! What `JSON.stringify` needs to know of each property of a shape, worked out once for all its objects.

use std::cell::Cell;
use std::rc::Rc;

use smallblock_vm::gc::Tracer;
use smallblock_vm::record::Payload;
use smallblock_vm::shape::ShapeId;
use smallblock_vm::{Attributes, Chars, Object, Vm};

use super::unit::Unit;

const RECENT_SHAPES: usize = 128;

pub struct Field {
    /// Among the shape's properties, unless it is an accessor.
    pub index: Option<u16>,
    pub label: Label,
}

/// A key in quotes, with its colon.
pub struct Label {
    pub bytes: [u8; 32],
    /// Zero for a key that is too long, or not plain Latin-1.
    pub length: u8,
}

impl Label {
    pub const NONE: Self = Self { bytes: [0; _], length: 0 };

    fn of(name: Chars) -> Self {
        let mut label = Self::NONE;
        if let Chars::Latin1(name) = name
            && let Some([open, inside @ .., close, colon]) = label.bytes.get_mut(..name.len() + 3)
            && u8::plain_length(name) == name.len()
        {
            inside.copy_from_slice(name);
            (*open, *close, *colon) = (b'"', b'"', b':');
            label.length = name.len() as u8 + 3;
        }
        label
    }
}

/// One field for each of the `shape_keys` of an object that `is_described_by_shape`.
pub struct Fields {
    shape: Cell<ShapeId>,
    pub list: Box<[Field]>,
}

impl Fields {
    #[inline(always)]
    pub fn of(vm: &mut Vm, object: Object) -> Rc<Self> {
        let slot = object.shape().0 as usize % RECENT_SHAPES;
        match &vm.extension::<Recent>().0[slot] {
            Some(Entry(fields)) if fields.describe(object) => fields.clone(),
            _ => {
                let fields = Self::new(vm, object.shape());
                vm.extension::<Recent>().0[slot].insert(Entry(fields)).0.clone()
            }
        }
    }

    #[cold]
    fn new(vm: &mut Vm, shape: ShapeId) -> Rc<Self> {
        let list = (0..vm.shapes[shape].count).filter_map(|index| {
            let (key, attributes) = vm.shapes[shape].property(index);
            let name = key.as_name().filter(|_| attributes.contains(Attributes::ENUMERABLE))?;
            let index = (!attributes.contains(Attributes::ACCESSOR)).then_some(index);
            Some(Field { index, label: Label::of(name.flat_anyway(vm).chars()) })
        });
        Rc::new(Self { shape: shape.into(), list: list.collect() })
    }

    /// Whether the indices are known to hold for the object.
    #[inline(always)]
    pub fn describe(&self, object: Object) -> bool {
        self.shape.get() == object.shape()
    }
}

/// A collection may free a shape's id for another, so fields vouch for an id only while they are in a table that it clears.
struct Entry(Rc<Fields>);

impl Drop for Entry {
    fn drop(&mut self) {
        self.0.shape.set(ShapeId::NONE);
    }
}

struct Recent([Option<Entry>; RECENT_SHAPES]);

impl Default for Recent {
    fn default() -> Self {
        Self([const { None }; _])
    }
}

impl Payload for Recent {
    fn sweep(&mut self, _: &Tracer) {
        *self = Self::default();
    }
}
