//! The host's data as a value.

#![expect(unsafe_code)]

use std::any::Any;

use smallblock_vm::{self as vm, Kind, supplied};

use crate::function::Held;
use crate::local::value_type;
use crate::{HandleScope, Local, Object};

type Data = Held<Box<dyn Any + Send>>;

value_type! {
    /// Rust data that scripts can pass around but not look into. To them it is an empty object without a prototype.
    ///
    /// The data is dropped during the collection that finds the object dead, or with the isolate, so its `Drop` is a
    /// finalizer. To finalize any other object, keep an external in it under a [`PrivateKey`](crate::PrivateKey).
    ///
    /// ```
    /// use smallblock::{Context, External};
    ///
    /// Context::new().scope(|scope| {
    ///     let external = External::new(scope, vec![1u8, 2]);
    ///     assert_eq!(external.data::<Vec<u8>>(), Some(&vec![1, 2]));
    ///     assert_eq!(external.data::<u8>(), None);
    /// });
    /// ```
    External: Object, "an external", |value| supplied::owner(value).is_some_and(|owner| owner.get::<Data>().is_some())
}

impl External {
    pub fn new<'s>(scope: &mut HandleScope<'s>, data: impl Any + Send) -> Local<'s, Self> {
        let data: Data = Held(Some(Box::new(data)));
        let owner = vm::record::Owned::new(scope.vm, data);
        let object = vm::Object::new(scope.vm, Kind::Supplied, None);
        object.set_field(scope.vm, supplied::DATA, owner.into());
        scope.hold(object)
    }
}

impl<'s> Local<'s, External> {
    /// `None` if the data is of another type.
    #[inline]
    pub fn data<T: Any>(self) -> Option<&'s T> {
        let owner = supplied::owner(self.peek())?;
        let data: *const T = owner.get::<Data>()?.0.as_ref()?.downcast_ref()?;
        // SAFETY: the handle keeps the object alive for `'s`, and its data is never moved, replaced or lent mutably.
        Some(unsafe { &*data })
    }
}

impl HandleScope<'_> {
    /// Tells the collector that values have come to own this many more bytes outside the heap, so that it runs sooner.
    pub fn report_external_allocation(&mut self, bytes: u32) {
        self.vm.heap.charge(bytes as usize);
    }
}
