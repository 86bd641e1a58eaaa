//! The plain objects and arrays that methods such as `resolvedOptions` return.

use smallblock_vm::{Array, Completion, JsString, Object, PropertyKey, Value, Vm};

use super::options::Choice;

pub fn string_array(vm: &mut Vm, items: impl IntoIterator<Item: AsRef<str>>) -> Completion {
    let array = Array::new(vm);
    for item in items {
        let item = JsString::new(vm, item.as_ref());
        array.push(vm, item.into())?;
    }
    Ok(array.into())
}

/// A plain object under construction.
pub struct Report<'a> {
    vm: &'a mut Vm,
    object: Object,
}

impl<'a> Report<'a> {
    pub fn new(vm: &'a mut Vm) -> Self {
        Self { object: Object::plain(vm), vm }
    }

    pub fn value(&mut self, name: &str, value: Value) -> Completion<&mut Self> {
        let key = PropertyKey::named(self.vm, name);
        self.object.create(self.vm, key, value).map(|()| self)
    }

    pub fn text(&mut self, name: &str, text: &str) -> Completion<&mut Self> {
        let text = JsString::new(self.vm, text);
        self.value(name, text.into())
    }

    pub fn choice(&mut self, name: &str, choice: impl Choice) -> Completion<&mut Self> {
        self.text(name, choice.name())
    }

    pub fn number(&mut self, name: &str, number: i16) -> Completion<&mut Self> {
        self.value(name, Value::int(number.into()))
    }

    pub fn finish(&self) -> Completion {
        Ok(self.object.into())
    }
}
