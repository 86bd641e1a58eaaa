//! `JSON.stringify`.

use smallblock_vm::table::Table;
use smallblock_vm::{
    Call, Chars, Completion, JsString, Kind, List, Object, PropertyKey, Throw, Value, Variant, Vm, error, names, proxy,
};

use super::fields::{Fields, Label};
use super::output::Output;

const LONGEST_GAP: usize = 10;

struct Writer {
    out: Output,
    replacer: Option<Value>,
    gap: Gap,
}

/// One level of indentation.
#[derive(Clone, Copy)]
enum Gap {
    None,
    /// The bytes, and how many of them count.
    Narrow([u8; 16], u8),
    Wide(JsString),
}

/// An object that is being written, and the way to it from the root.
struct Path<'a> {
    object: Object,
    key: PropertyKey,
    parent: Option<&'a Path<'a>>,
    depth: usize,
    /// The only keys to write, if the replacer is an array.
    allowed: Option<&'a List>,
}

/// <https://tc39.es/ecma262/#sec-json.stringify>
pub fn stringify(vm: &mut Vm, call: Call) -> Completion {
    let replacer = Some(call.arg(1)).filter(|replacer| replacer.is_callable());
    let allowed = match call.arg(1).as_object() {
        Some(list) if replacer.is_none() && proxy::is_array(vm, list.into())? => Some(allowed_keys(vm, list)?),
        _ => None,
    };
    let mut writer = Writer { gap: gap(vm, call.arg(2))?, out: Output::new(), replacer };
    let (holder, key) = (Object::plain(vm), PropertyKey::named(vm, ""));
    if replacer.is_some() {
        holder.create(vm, key, call.arg(0))?;
    }
    let root = Path { object: holder, key, parent: None, depth: 0, allowed: allowed.as_ref() };
    let Some(value) = writer.prepare(vm, holder, key, call.arg(0))? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, &root, key, value)?;
    writer.out.finish(vm).map(Value::from)
}

fn allowed_keys(vm: &mut Vm, list: Object) -> Completion<List> {
    let (mut keys, mut seen) = (List::new(vm), Table::new(vm, 0));
    for index in 0..list.array_like_length(vm)? {
        vm.poll()?;
        let item = list.get_index(vm, index)?;
        if item.is_number() || matches!(item.kind(), Some(Kind::String | Kind::StringWrapper | Kind::NumberWrapper)) {
            let key = Value::from(item.to_js_string(vm)?).to_key(vm)?;
            if seen.find(vm, key.raw()).is_none() {
                seen.afford_another(vm)?;
                seen = seen.insert(vm, key.raw(), Value::TRUE);
                keys.push_key(vm, key)?;
            }
        }
    }
    Ok(keys)
}

fn gap(vm: &mut Vm, space: Value) -> Completion<Gap> {
    let mut bytes = [b' '; _];
    let length = if space.is_number() || space.kind() == Some(Kind::NumberWrapper) {
        LONGEST_GAP.min(space.to_number(vm)? as usize)
    } else if matches!(space.kind(), Some(Kind::String | Kind::StringWrapper)) {
        let text = space.to_js_string(vm)?.flat(vm)?;
        let chars = text.chars().slice(0..text.chars().len().min(LONGEST_GAP));
        if chars.iter().any(|unit| unit > 0xff) {
            return Ok(Gap::Wide(JsString::from_chars(vm, chars)));
        }
        chars.copy_to(&mut bytes);
        chars.len()
    } else {
        0
    };
    Ok(if length == 0 { Gap::None } else { Gap::Narrow(bytes, length as u8) })
}

impl Writer {
    /// What is to be written for a property, after `toJSON` and the replacer; `None` if it has no JSON form.
    #[inline(always)]
    fn prepare(&self, vm: &mut Vm, holder: Object, key: PropertyKey, mut value: Value) -> Completion<Option<Value>> {
        if value.kind().is_some_and(|kind| kind.is_object() || kind == Kind::BigInt)
            && let method = value.get(vm, names::to_json())?
            && method.is_callable()
        {
            let name = key.to_value(vm);
            value = method.call(vm, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(vm);
            value = replacer.call(vm, holder.into(), &[name, value])?;
        }
        Ok(value.defined().filter(|value| !value.is_callable() && value.kind() != Some(Kind::Symbol)))
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>
    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, path: &Path, key: PropertyKey, value: Value) -> Completion<()> {
        match value.as_object() {
            Some(object) => self.object(vm, &Path { object, key, parent: Some(path), depth: path.depth + 1, ..*path }),
            None => self.primitive(vm, value),
        }
    }

    #[inline(always)]
    fn primitive(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        if let Some(integer) = value.as_int() {
            self.out.push_integer(integer);
            return Ok(());
        }
        match value.variant() {
            Variant::String(text) => {
                let text = text.flat(vm)?;
                return self.out.quote(vm, text.chars());
            }
            Variant::Number(it) if it.is_finite() => self.out.push_number(it),
            Variant::Boolean(true) => self.out.push(b"true"),
            Variant::Boolean(false) => self.out.push(b"false"),
            Variant::BigInt(_) => return Err(error::type_error(vm, "Do not know how to serialize a BigInt")),
            _ => self.out.push(b"null"),
        }
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self, vm: &mut Vm, depth: usize) {
        if !matches!(self.gap, Gap::None) {
            self.indent(vm, depth);
        }
    }

    #[inline(never)]
    fn indent(&mut self, vm: &mut Vm, depth: usize) {
        self.out.push(b"\n");
        match self.gap {
            Gap::None => {}
            Gap::Narrow(bytes, length) => (0..depth).for_each(|_| self.out.push_prefix(&bytes, length.into())),
            Gap::Wide(text) => (0..depth).for_each(|_| self.out.push_string(vm, text)),
        }
    }

    fn object(&mut self, vm: &mut Vm, path: &Path) -> Completion<()> {
        let value = path.object.value();
        let primitive = match path.object.kind() {
            Kind::NumberWrapper => value.to_number(vm)?.into(),
            Kind::StringWrapper => value.to_js_string(vm)?.into(),
            Kind::BooleanWrapper | Kind::BigIntWrapper => path.object.field(0),
            Kind::RawJson => {
                let key = super::raw_key(vm);
                let text = value.get(vm, key)?.to_js_string(vm)?;
                self.out.push_string(vm, text);
                return Ok(());
            }
            _ => return self.container(vm, path),
        };
        self.primitive(vm, primitive)
    }

    fn container(&mut self, vm: &mut Vm, path: &Path) -> Completion<()> {
        vm.check_native_stack()?;
        if path.ancestors().any(|ancestor| ancestor.object == path.object) {
            return Err(circular(vm, path));
        }
        let is_array = proxy::is_array(vm, path.object.into())?;
        self.out.push(&[if is_array { b'[' } else { b'{' }]);
        let has_members = if is_array { self.elements(vm, path) } else { self.properties(vm, path) }?;
        if has_members {
            self.new_line(vm, path.depth - 1);
        }
        self.out.push(&[if is_array { b']' } else { b'}' }]);
        Ok(())
    }

    #[inline(always)]
    fn begin_member(&mut self, vm: &mut Vm, path: &Path, follows_another: bool) -> Completion<()> {
        self.out.poll(vm)?;
        self.out.push_prefix(b",", follows_another.into());
        self.new_line(vm, path.depth);
        Ok(())
    }

    /// Returns whether there were any. <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn elements(&mut self, vm: &mut Vm, path: &Path) -> Completion<bool> {
        let length = path.object.array_like_length(vm)?;
        for index in 0..length {
            self.begin_member(vm, path, index > 0)?;
            let (key, value) = (PropertyKey::from_integer(vm, index), path.object.get_index(vm, index)?);
            let value = self.prepare(vm, path.object, key, value)?;
            self.value(vm, path, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(length > 0)
    }

    /// Returns whether it wrote any. <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn properties(&mut self, vm: &mut Vm, path: &Path) -> Completion<bool> {
        let (object, mut has_any) = (path.object, false);
        if path.allowed.is_some() || !object.is_described_by_shape(vm) {
            return self.listed_properties(vm, path);
        }
        let (keys, fields) = (object.shape_keys(vm), Fields::of(vm, object));
        for (key, field) in keys.iter().map(PropertyKey::from_raw).zip(&fields.list) {
            let value = match field.index {
                Some(index) if fields.describe(object) => object.value_at(vm, index),
                _ => object.get(vm, key)?,
            };
            self.property(vm, path, &mut has_any, key, &field.label, value)?;
        }
        Ok(has_any)
    }

    #[inline(never)]
    fn listed_properties(&mut self, vm: &mut Vm, path: &Path) -> Completion<bool> {
        let (own, mut has_any) = (path.allowed.is_none().then(|| path.object.enumerable_keys(vm)).transpose()?, false);
        for key in own.iter().chain(path.allowed).flat_map(List::keys) {
            let value = path.object.get(vm, key)?;
            self.property(vm, path, &mut has_any, key, &Label::NONE, value)?;
        }
        Ok(has_any)
    }

    #[inline(always)]
    fn property(
        &mut self,
        vm: &mut Vm,
        path: &Path,
        has_any: &mut bool,
        key: PropertyKey,
        label: &Label,
        value: Value,
    ) -> Completion<()> {
        let Some(value) = self.prepare(vm, path.object, key, value)? else { return Ok(()) };
        self.begin_member(vm, path, std::mem::replace(has_any, true))?;
        match label.length {
            0 => self.spell_key(vm, key)?,
            length => self.out.push_prefix(&label.bytes, length.into()),
        }
        if !matches!(self.gap, Gap::None) {
            self.out.push(b" ");
        }
        self.value(vm, path, key, value)
    }

    #[inline(never)]
    fn spell_key(&mut self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        match key.as_name().map(|name| name.flat_anyway(vm)) {
            Some(name) => self.out.quote(vm, name.chars()),
            None => {
                self.out.quote(vm, Chars::Latin1(itoa::Buffer::new().format(key.as_index().unwrap_or(0)).as_bytes()))
            }
        }?;
        self.out.push(b":");
        Ok(())
    }
}

impl Path<'_> {
    /// From the parent up, leaving out the holder of the root.
    fn ancestors(&self) -> impl Iterator<Item = &Path<'_>> {
        std::iter::successors(self.parent, |path| path.parent).take(self.depth - 1)
    }

    fn key_text(&self) -> String {
        self.key.as_index().map_or_else(|| format!("property '{}'", self.key), |index| format!("index {index}"))
    }

    fn object_text(&self, vm: &mut Vm) -> String {
        let name = self.object.value().peek(vm, names::constructor()).and_then(Value::as_object);
        let name = name.and_then(|constructor| constructor.value().peek(vm, names::name())?.as_string());
        format!("object with constructor '{}'", name.map_or("Object".to_owned(), |name| name.to_string()))
    }
}

#[cold]
fn circular(vm: &mut Vm, path: &Path) -> Throw {
    let between: Vec<_> = path.ancestors().take_while(|ancestor| ancestor.object != path.object).collect();
    let mut message = format!("Converting circular structure to JSON\n    --> starting at {}", path.object_text(vm));
    for (index, step) in between.iter().rev().enumerate() {
        if index < 2 || index + 1 == between.len() {
            message += &format!("\n    |     {} -> {}", step.key_text(), step.object_text(vm));
        } else if index == 2 {
            message += "\n    |     ...";
        }
    }
    error::type_error(vm, &format!("{message}\n    --- {} closes the circle", path.key_text()))
}
