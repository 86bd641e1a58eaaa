//! Text to bytes and back, in the encodings of `Buffer` and of `TextDecoder`.

use std::cell::RefCell;

use smallblock::{
    Arguments, ArrayBuffer, ArrayBufferView, Error, External, HandleScope, IntoJs, Local, Object, Result, Uint8Array,
    Units, Value,
};

use crate::builtins;
use crate::native::{Outcome, Table, int32, undefined};

pub const NATIVES: Table = &[
    ("encode", encode),
    ("encodeInto", encode_into),
    ("decode", decode),
    ("utf8Length", utf8_length),
    ("compare", compare),
    ("find", find),
    ("labelled", labelled),
    ("newDecoder", new_decoder),
    ("feed", feed),
];

/// `internal/encodings` numbers them in this order.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Latin1,
    Ascii,
    Utf16,
    Hex,
    Base64,
    Base64Url,
}

impl Encoding {
    pub fn of(number: Local<Value>) -> Self {
        let all = [Self::Utf8, Self::Latin1, Self::Ascii, Self::Utf16, Self::Hex, Self::Base64, Self::Base64Url];
        all.get(int32(number) as usize).copied().unwrap_or(Self::Utf8)
    }

    pub fn encode(self, scope: &mut HandleScope, text: Local<smallblock::String>) -> Vec<u8> {
        let mut low_bytes = || {
            text.with_units(scope, |units| match units {
                Units::Latin1(bytes) => bytes.to_vec(),
                Units::Utf16(units) => units.iter().map(|&unit| unit as u8).collect(),
            })
        };
        match self {
            Self::Latin1 | Self::Ascii => low_bytes(),
            Self::Hex => parse_hex(&low_bytes()),
            Self::Base64 | Self::Base64Url => parse_base64(low_bytes()),
            Self::Utf16 => text.to_utf16().into_iter().flat_map(u16::to_le_bytes).collect(),
            Self::Utf8 => {
                let mut bytes = Vec::new();
                append_utf8(scope, text, &mut bytes);
                bytes.shrink_to_fit();
                bytes
            }
        }
    }

    pub fn decode<'s>(self, scope: &mut HandleScope<'s>, mut bytes: Vec<u8>) -> Outcome<'s> {
        let digits = |byte: &u8| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        let mut from_units = |units| smallblock::String::from_units(scope, units).map(Local::as_value);
        match self {
            Self::Latin1 => from_units(Units::Latin1(&bytes)),
            Self::Utf8 if bytes.is_ascii() => from_units(Units::Latin1(&bytes)),
            Self::Utf8 => {
                let mut units = vec![0; bytes.len() + 1];
                let length = encoding_rs::mem::convert_utf8_to_utf16(&bytes, &mut units);
                from_units(Units::Utf16(&units[..length]))
            }
            Self::Ascii => {
                bytes.iter_mut().for_each(|byte| *byte &= 0x7f);
                from_units(Units::Latin1(&bytes))
            }
            Self::Utf16 => {
                from_units(Units::Utf16(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes))))
            }
            Self::Hex => from_units(Units::Latin1(&Vec::from_iter(bytes.iter().flat_map(digits)))),
            Self::Base64 => from_units(Units::Latin1(base64_simd::STANDARD.encode_to_string(bytes).as_bytes())),
            Self::Base64Url => {
                from_units(Units::Latin1(base64_simd::URL_SAFE_NO_PAD.encode_to_string(bytes).as_bytes()))
            }
        }
    }
}

/// A lone surrogate becomes U+FFFD.
pub fn append_utf8(scope: &mut HandleScope, text: Local<smallblock::String>, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    text.with_units(scope, |units| {
        let written = match units {
            Units::Latin1(ascii) if ascii.is_ascii() => return bytes.extend_from_slice(ascii),
            Units::Latin1(units) => {
                bytes.resize(start + units.len() * 2, 0);
                encoding_rs::mem::convert_latin1_to_utf8(units, &mut bytes[start..])
            }
            Units::Utf16(units) => {
                bytes.resize(start + units.len() * 3, 0);
                encoding_rs::mem::convert_utf16_to_utf8(units, &mut bytes[start..])
            }
        };
        bytes.truncate(start + written);
    });
}

/// Stops at the first pair that is not two digits.
fn parse_hex(text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    text.as_chunks().0.iter().map_while(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

/// Takes both alphabets, skips what is in neither, and stops at padding.
fn parse_base64(mut text: Vec<u8>) -> Vec<u8> {
    base64_simd::STANDARD.decode_to_vec(&text).unwrap_or_else(|_| {
        text.truncate(memchr::memchr(b'=', &text).unwrap_or(text.len()));
        text.retain_mut(|byte| {
            match byte {
                b'-' => *byte = b'+',
                b'_' => *byte = b'/',
                _ => {}
            }
            byte.is_ascii_alphanumeric() || b"+/".contains(byte)
        });
        text.truncate(text.len() - usize::from(text.len() % 4 == 1));
        base64_simd::forgiving_decode_to_vec(&text).unwrap_or_default()
    })
}

/// A `Buffer` that views the whole of an `ArrayBuffer`.
pub fn buffer_from<'s>(scope: &mut HandleScope<'s>, buffer: Local<ArrayBuffer>) -> Result<Local<'s, Uint8Array>> {
    let class = builtins::load(scope, "buffer")?.get(scope, "Buffer")?.cast::<Object>()?;
    let (view, prototype) = (Uint8Array::new(scope, buffer), class.get(scope, "prototype")?.cast()?);
    view.set_prototype(scope, Some(prototype)).map(|_| view)
}

/// Takes a string and an encoding, and gives an `ArrayBuffer`.
fn encode<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let bytes = Encoding::of(arguments.get(1)).encode(scope, arguments.get(0).cast()?);
    ArrayBuffer::from_bytes(scope, bytes).map(Local::as_value)
}

/// Takes a string, an encoding and a view. Writes the whole characters that fit, and gives their length in bytes.
fn encode_into<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let encoding = Encoding::of(arguments.get(1));
    let bytes = encoding.encode(scope, arguments.get(0).cast()?);
    let target = arguments.get(2).cast::<ArrayBufferView>()?.bytes_mut(scope);
    let mut length = bytes.len().min(target.len());
    while encoding == Encoding::Utf8 && bytes.get(length).is_some_and(|byte| byte & 0xc0 == 0x80) {
        length -= 1;
    }
    length -= usize::from(encoding == Encoding::Utf16 && length % 2 == 1);
    target[..length].copy_from_slice(&bytes[..length]);
    length.into_js(scope)
}

/// Takes a view and an encoding.
fn decode<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let bytes = arguments.get(0).cast::<ArrayBufferView>()?.bytes(scope).to_vec();
    Encoding::of(arguments.get(1)).decode(scope, bytes)
}

fn utf8_length<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let length = arguments.get(0).cast::<smallblock::String>()?.with_units(scope, |units| match units {
        Units::Latin1(bytes) => bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count(),
        Units::Utf16(units) => char::decode_utf16(units.iter().copied()).map(|it| it.map_or(3, char::len_utf8)).sum(),
    });
    length.into_js(scope)
}

fn two_views<'a>(scope: &'a HandleScope, arguments: Arguments) -> Result<[&'a [u8]; 2]> {
    let bytes = |index| arguments.get(index).cast::<ArrayBufferView>().map(|view| view.bytes(scope));
    Ok([bytes(0)?, bytes(1)?])
}

fn compare<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let [left, right] = two_views(scope, arguments)?;
    (left.cmp(right) as i32).into_js(scope)
}

/// Takes two views, and whether to search backwards. Gives where the second is in the first, or -1.
fn find<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let [haystack, needle] = two_views(scope, arguments)?;
    let search = if arguments.get(2).is_truthy() { memchr::memmem::rfind } else { memchr::memmem::find };
    search(haystack, needle).map_or(-1, |index| index as i64).into_js(scope)
}

fn encoding_for(scope: &mut HandleScope, label: Local<Value>) -> Result<Option<&'static encoding_rs::Encoding>> {
    label.to::<String>(scope).map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()))
}

/// The name of the encoding that a label means, or `null`.
fn labelled<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    encoding_for(scope, arguments.get(0))?.map(|encoding| encoding.name().to_ascii_lowercase()).into_js(scope)
}

/// Takes a label, and whether a byte order mark is text.
fn new_decoder<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let encoding = encoding_for(scope, arguments.get(0))?.unwrap_or(encoding_rs::UTF_8);
    let decoder = match arguments.get(1).is_truthy() {
        true => encoding.new_decoder_without_bom_handling(),
        false => encoding.new_decoder_with_bom_removal(),
    };
    Ok(External::new(scope, RefCell::new(Some(decoder))).as_value())
}

/// Takes a decoder, a view, whether that is the last, and whether errors are fatal. Gives `undefined` for a fatal error.
fn feed<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let slot = arguments.get(0).cast::<External>()?.data::<RefCell<Option<encoding_rs::Decoder>>>();
    let (slot, mut decoder) = slot
        .and_then(|slot| Some((slot, slot.take()?)))
        .ok_or_else(|| Error::type_error("The decoder has finished"))?;
    let (bytes, is_last) = (arguments.get(1).cast::<ArrayBufferView>()?.bytes(scope), arguments.get(2).is_truthy());
    let mut units = vec![0; decoder.max_utf16_buffer_length(bytes.len()).unwrap_or(0)];
    let (_, _, length, has_errors) = decoder.decode_to_utf16(bytes, &mut units, is_last);
    slot.replace((!is_last).then_some(decoder));
    if has_errors && arguments.get(3).is_truthy() {
        return undefined(scope);
    }
    smallblock::String::from_units(scope, Units::Utf16(&units[..length])).map(Local::as_value)
}
