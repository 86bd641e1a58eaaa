//! `JSON.parse` with a reviver, which is shown the source of each primitive that is still as it was parsed.
//!
//! The parser annotates each value with a record: the value, then either the start and end of its source, or an array
//! or object like it that holds the annotations of its members.

use smallblock_vm::{
    Attributes, Completion, Descriptor, JsString, Object, PropertyKey, Record, Value, Vm, names, operators, proxy,
};

const VALUE: usize = 0;
const MEMBERS: usize = 1;
const START: usize = 1;
const END: usize = 2;

struct Reviver {
    function: Value,
    text: JsString,
}

pub fn parse(vm: &mut Vm, text: JsString, function: Value) -> Completion {
    let annotation = super::parse::parse::<true>(vm, text)?.cast::<Record>();
    let (root, key) = (Object::plain(vm), PropertyKey::named(vm, ""));
    root.create(vm, key, annotation.map_or(Value::UNDEFINED, |it| it.get(VALUE)))?;
    Reviver { function, text }.revive(vm, root, key, annotation)
}

impl Reviver {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(&self, vm: &mut Vm, holder: Object, key: PropertyKey, annotation: Option<Record>) -> Completion {
        vm.check_native_stack()?;
        let (value, context) = (holder.get(vm, key)?, Object::plain(vm));
        let annotation = annotation.filter(|it| operators::same_value(vm, it.get(VALUE), value));
        if let Some(object) = value.as_object() {
            let members = annotation.and_then(|it| it.get(MEMBERS).as_object());
            if proxy::is_array(vm, value)? {
                for index in 0..object.array_like_length(vm)? {
                    let key = PropertyKey::from_integer(vm, index);
                    self.revive_member(vm, object, key, members)?;
                }
            } else {
                object.enumerable_keys(vm)?.keys().try_for_each(|key| self.revive_member(vm, object, key, members))?;
            }
        } else if let Some((start, end)) = annotation.and_then(|it| it.get(START).as_int().zip(it.get(END).as_int())) {
            let source = self.text.substring(vm, start as usize..end as usize);
            context.create(vm, names::source(), source.into())?;
        }
        let name = key.to_value(vm);
        self.function.call(vm, holder.into(), &[name, value, context.into()])
    }

    fn revive_member(&self, vm: &mut Vm, object: Object, key: PropertyKey, members: Option<Object>) -> Completion<()> {
        vm.poll()?;
        let member = members.map(|members| members.get_own(vm, key)).transpose()?.flatten();
        match self.revive(vm, object, key, member.and_then(|it| it.value.cast()))?.defined() {
            Some(value) => object.define(vm, key, &Descriptor::data(value, Attributes::DEFAULT)).map(drop),
            None => object.delete(vm, key).map(drop),
        }
    }
}
