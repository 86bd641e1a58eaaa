//! `JSON.stringify`.

use smallblock_vm::table::Table;
use smallblock_vm::{
    Attributes, Call, Chars, Completion, JsString, Kind, List, Object, PropertyKey, StringBuilder, Throw, Value,
    Variant, Vm, error, gc, names, number, proxy,
};

use super::unit::Unit;

const LONGEST_GAP: usize = 10;
/// Text this short is worth scanning twice if it turns out to need escapes.
const SHORT_TEXT: usize = 32;

struct Writer {
    out: StringBuilder,
    replacer: Option<Value>,
    /// One level of indentation.
    gap: JsString,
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
    let mut writer = Writer { gap: gap(vm, call.arg(2))?, out: StringBuilder::with_capacity(256), replacer };
    let (holder, key) = (Object::plain(vm), PropertyKey::named(vm, ""));
    if replacer.is_some() {
        holder.create(vm, key, call.arg(0))?;
    }
    let root = Path { object: holder, key, parent: None, depth: 0, allowed: allowed.as_ref() };
    let Some(value) = writer.prepare(vm, holder, key, call.arg(0))? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, &root, key, value)?;
    writer.out.to_js_string(vm).map(Value::from)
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

fn gap(vm: &mut Vm, space: Value) -> Completion<JsString> {
    if space.is_number() || space.kind() == Some(Kind::NumberWrapper) {
        let count = LONGEST_GAP.min(space.to_number(vm)? as usize);
        Ok(JsString::from_latin1(vm, &[b' '; LONGEST_GAP][..count]))
    } else if matches!(space.kind(), Some(Kind::String | Kind::StringWrapper)) {
        let text = space.to_js_string(vm)?.flat(vm)?.string();
        Ok(text.substring(vm, 0..text.len().min(LONGEST_GAP)))
    } else {
        Ok(JsString::empty())
    }
}

impl Writer {
    #[inline(always)]
    fn push(&mut self, ascii: &[u8]) {
        self.out.push_chars(Chars::Latin1(ascii));
    }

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

    fn primitive(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        if let Some(int) = value.as_int() {
            self.push(itoa::Buffer::new().format(int).as_bytes());
            return Ok(());
        }
        match value.variant() {
            Variant::String(text) => self.string(vm, text)?,
            Variant::Number(it) if it.is_finite() => number::with_text(it, |text| self.push(text)),
            Variant::Boolean(true) => self.push(b"true"),
            Variant::Boolean(false) => self.push(b"false"),
            Variant::BigInt(_) => return Err(error::type_error(vm, "Do not know how to serialize a BigInt")),
            _ => self.push(b"null"),
        }
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self, vm: &mut Vm, text: JsString) -> Completion<()> {
        gc::afford(vm, self.out.chars().as_bytes().len() + text.flat_size())?;
        match text.flat(vm)?.chars() {
            Chars::Latin1(bytes) if bytes.len() <= SHORT_TEXT && u8::plain_length(bytes) == bytes.len() => {
                self.push(b"\"");
                self.push(bytes);
                self.push(b"\"");
                Ok(())
            }
            Chars::Latin1(bytes) => self.quote(vm, bytes),
            Chars::Utf16(units) => self.quote(vm, units),
        }
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    #[inline(never)]
    fn quote<U: Unit>(&mut self, vm: &mut Vm, mut rest: &[U]) -> Completion<()> {
        self.push(b"\"");
        loop {
            let (run, special) = rest.split_at(U::plain_length(rest));
            self.out.push_chars(U::chars(run));
            let Some(code) = U::chars(special).code_point_at(0) else { break };
            self.out.poll(vm)?;
            match code {
                0x22 | 0x5c => self.push(&[b'\\', code as u8]),
                8..=10 | 12 | 13 => self.push(&[b'\\', b"btnvfr"[code as usize - 8]]),
                0x10000.. => self.out.push_code_point(code),
                _ => self.push(format!("\\u{code:04x}").as_bytes()),
            }
            rest = &special[1 + usize::from(code > 0xffff)..];
        }
        self.push(b"\"");
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self, vm: &mut Vm, depth: usize) {
        if !self.gap.is_empty() {
            let gap = self.gap.flat_anyway(vm);
            self.push(b"\n");
            (0..depth).for_each(|_| self.out.push_chars(gap.chars()));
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
        self.push(&[if is_array { b'[' } else { b'{' }]);
        let start = self.out.chars().len();
        if is_array { self.elements(vm, path) } else { self.properties(vm, path, start) }?;
        if self.out.chars().len() > start {
            self.new_line(vm, path.depth - 1);
        }
        self.push(&[if is_array { b']' } else { b'}' }]);
        Ok(())
    }

    #[inline(always)]
    fn begin_member(&mut self, vm: &mut Vm, path: &Path, is_first: bool) -> Completion<()> {
        vm.poll()?;
        self.out.check_length(vm)?;
        if !is_first {
            self.push(b",");
        }
        self.new_line(vm, path.depth);
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn elements(&mut self, vm: &mut Vm, path: &Path) -> Completion<()> {
        for index in 0..path.object.array_like_length(vm)? {
            self.begin_member(vm, path, index == 0)?;
            let (key, value) = (PropertyKey::from_integer(vm, index), path.object.get_index(vm, index)?);
            let value = self.prepare(vm, path.object, key, value)?;
            self.value(vm, path, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn properties(&mut self, vm: &mut Vm, path: &Path, start: usize) -> Completion<()> {
        let object = path.object;
        if path.allowed.is_none() && object.is_described_by_shape(vm) {
            for (key, index) in object.shape_keys(vm).iter().map(PropertyKey::from_raw).zip(0..) {
                let shape = &vm.shapes[object.shape()];
                let is_in_place = index < shape.count && {
                    let (stored, attributes) = shape.property(index);
                    stored == key && !attributes.contains(Attributes::ACCESSOR)
                };
                let value = if is_in_place { object.value_at(vm, index) } else { object.get(vm, key)? };
                self.property(vm, path, start, key, value)?;
            }
            return Ok(());
        }
        let own = path.allowed.is_none().then(|| object.enumerable_keys(vm)).transpose()?;
        for key in own.iter().chain(path.allowed).flat_map(List::keys) {
            let value = object.get(vm, key)?;
            self.property(vm, path, start, key, value)?;
        }
        Ok(())
    }

    /// `start` is where the object's first property goes.
    #[inline(always)]
    fn property(&mut self, vm: &mut Vm, path: &Path, start: usize, key: PropertyKey, value: Value) -> Completion<()> {
        let Some(value) = self.prepare(vm, path.object, key, value)? else { return Ok(()) };
        self.begin_member(vm, path, self.out.chars().len() == start)?;
        match key.as_name() {
            Some(name) => self.string(vm, name)?,
            None => self.quote(vm, itoa::Buffer::new().format(key.as_index().unwrap_or(0)).as_bytes())?,
        }
        self.push(b":");
        if !self.gap.is_empty() {
            self.push(b" ");
        }
        self.value(vm, path, key, value)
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
