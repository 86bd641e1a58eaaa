//! The global functions that percent-encode and decode text.

use smallblock_vm::library::{Declaration, method};
use smallblock_vm::{Call, Chars, Completion, Intrinsic, StringBuilder, Value, Vm, error};

pub const FUNCTIONS: &[Declaration] = &[
    method("decodeURI", 1, |vm, call| decode(vm, call, RESERVED)),
    method("decodeURIComponent", 1, |vm, call| decode(vm, call, AsciiSet(0))),
    method("encodeURI", 1, |vm, call| encode(vm, call, AsciiSet(UNRESERVED.0 | RESERVED.0))),
    method("encodeURIComponent", 1, |vm, call| encode(vm, call, UNRESERVED)),
    method("escape", 1, escape),
    method("unescape", 1, unescape),
];

const ALPHANUMERIC: AsciiSet = AsciiSet(0).with(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
const UNRESERVED: AsciiSet = ALPHANUMERIC.with(b"_-.!~*'()");
const RESERVED: AsciiSet = AsciiSet(0).with(b";/?:@&=+$,#");
const KEPT_BY_ESCAPE: AsciiSet = ALPHANUMERIC.with(b"_@*+-./");

#[derive(Clone, Copy)]
struct AsciiSet(u128);

impl AsciiSet {
    const fn with(self, members: &[u8]) -> Self {
        match members {
            [first, rest @ ..] => Self(self.0 | 1 << *first).with(rest),
            [] => self,
        }
    }

    fn has(self, unit: u16) -> bool {
        unit < 128 && self.0 >> unit & 1 != 0
    }
}

/// Copies the argument, but lets `rewrite` deal with the text from each unit that is not kept.
/// It returns how many units it has used, or `None` if they are malformed.
fn transform(
    vm: &mut Vm,
    call: Call,
    is_kept: impl Fn(u16) -> bool,
    rewrite: impl Fn(&mut StringBuilder, Chars) -> Option<usize>,
) -> Completion {
    let text = call.arg(0).to_js_string(vm)?.flat(vm)?;
    let mut rest = text.chars();
    if rest.iter().all(&is_kept) {
        return Ok(text.string().into());
    }
    let mut out = StringBuilder::with_capacity(rest.len() + 16);
    while let Some(kept) = rest.iter().position(|unit| !is_kept(unit)) {
        out.poll(vm)?;
        out.push_chars(rest.slice(0..kept));
        let used = rewrite(&mut out, rest.slice(kept..rest.len()));
        let used = used.ok_or_else(|| error::throw(vm, Intrinsic::UriErrorPrototype, "URI malformed"))?;
        rest = rest.slice(kept + used..rest.len());
    }
    out.push_chars(rest);
    out.finish(vm).map(Value::from)
}

fn push_hex(out: &mut StringBuilder, prefix: &str, bytes: &[u8]) {
    out.push_str(prefix);
    for byte in bytes {
        out.push_chars(Chars::Latin1(&[byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])));
    }
}

fn read_hex(text: Chars, mut digits: std::ops::Range<usize>) -> Option<u16> {
    digits.try_fold(0, |sum, index| Some(sum * 16 + char::from_u32(text.get(index)?.into())?.to_digit(16)? as u16))
}

fn is_not_percent(unit: u16) -> bool {
    unit != b'%'.into()
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, call: Call, kept: AsciiSet) -> Completion {
    let rewrite = |out: &mut StringBuilder, text: Chars| {
        let character = char::from_u32(text.code_point_at(0)?)?;
        character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_hex(out, "%", &[byte]));
        Some(character.len_utf16())
    };
    transform(vm, call, |unit| kept.has(unit), rewrite)
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, call: Call, preserved: AsciiSet) -> Completion {
    transform(vm, call, is_not_percent, |out, text| {
        let byte_at = |index: usize| {
            let start = Some(index * 3).filter(|&start| text.get(start) == Some(b'%'.into()))?;
            read_hex(text, start + 1..start + 3).map(|byte| byte as u8)
        };
        let mut bytes = [byte_at(0)?; 4];
        let bytes = bytes.get_mut(..(byte_at(0)?.leading_ones() as usize).max(1))?;
        for (index, byte) in bytes.iter_mut().enumerate().skip(1) {
            *byte = byte_at(index)?;
        }
        if preserved.has(bytes[0].into()) {
            out.push_chars(text.slice(0..3));
        } else {
            out.push_str(str::from_utf8(bytes).ok()?);
        }
        Some(bytes.len() * 3)
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(vm: &mut Vm, call: Call) -> Completion {
    let rewrite = |out: &mut StringBuilder, text: Chars| {
        match text.get(0)?.to_be_bytes() {
            [0, byte] => push_hex(out, "%", &[byte]),
            bytes => push_hex(out, "%u", &bytes),
        }
        Some(1)
    };
    transform(vm, call, |unit| KEPT_BY_ESCAPE.has(unit), rewrite)
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(vm: &mut Vm, call: Call) -> Completion {
    transform(vm, call, is_not_percent, |out, text| {
        let digits = if text.get(1) == Some(b'u'.into()) { 2..6 } else { 1..3 };
        let (unit, used) = read_hex(text, digits.clone()).map_or((b'%'.into(), 1), |unit| (unit, digits.end));
        out.push_unit(unit);
        Some(used)
    })
}
