//! `Uint8Array` to and from base64 and hexadecimal. <https://tc39.es/proposal-arraybuffer-base64/spec/>

use smallblock_vm::library::{Declaration, method};
use smallblock_vm::typed_array::{Element, TypedArray};
use smallblock_vm::{Call, Chars, Completion, JsString, Kind, Object, PropertyKey, Value, Vm, error};

use super::construction::create;
use super::length_of;
use crate::receiver;

pub const FUNCTIONS: &[Declaration] = &[
    method("fromBase64", 1, |vm, call| decode_to_new(vm, call, Format::base64)),
    method("fromHex", 1, |vm, call| decode_to_new(vm, call, Format::hex)),
];

pub const METHODS: &[Declaration] = &[
    method("toBase64", 0, to_base64),
    method("setFromBase64", 1, |vm, call| decode_into(vm, call, Format::base64)),
    method("toHex", 0, to_hex),
    method("setFromHex", 1, |vm, call| decode_into(vm, call, Format::hex)),
];

type Alphabet = &'static [u8; 64];

const ALPHABETS: [(&str, Alphabet); 2] = [
    ("base64", b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"),
    ("base64url", b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

const LAST_CHUNKS: [(&str, LastChunk); 3] =
    [("loose", LastChunk::Loose), ("strict", LastChunk::Strict), ("stop-before-partial", LastChunk::StopBeforePartial)];

#[derive(Clone, Copy)]
enum Format {
    Base64(Alphabet, LastChunk),
    Hex,
}

type ReadFormat = fn(&mut Vm, Value) -> Completion<Format>;

/// What has been decoded so far. It stays valid when an error follows.
struct Decoded {
    bytes: Vec<u8>,
    /// How many bytes may be written.
    limit: usize,
    /// How many characters those bytes came from.
    read: usize,
}

fn option(vm: &mut Vm, options: Value, name: &str) -> Completion {
    let Some(options) = options.defined() else { return Ok(Value::UNDEFINED) };
    let options = options.as_object().ok_or_else(|| error::type_error(vm, "options is not an object"))?;
    let key = PropertyKey::named(vm, name);
    options.get(vm, key)
}

/// The first choice is the default.
fn choose<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> Completion<T> {
    let Some(value) = option(vm, options, name)?.defined() else { return Ok(choices[0].1) };
    let text = value.as_string().map(|text| text.to_string());
    choices.iter().find(|choice| Some(choice.0) == text.as_deref()).map(|choice| choice.1).ok_or_else(|| {
        let message = format!("invalid option {}", error::describe_bare(vm, value));
        error::type_error(vm, &message)
    })
}

impl Format {
    fn base64(vm: &mut Vm, options: Value) -> Completion<Self> {
        Ok(Self::Base64(
            choose(vm, options, "alphabet", &ALPHABETS)?,
            choose(vm, options, "lastChunkHandling", &LAST_CHUNKS)?,
        ))
    }

    fn hex(_vm: &mut Vm, _options: Value) -> Completion<Self> {
        Ok(Self::Hex)
    }

    /// The error is a `SyntaxError`'s message.
    fn decode(self, text: Chars, limit: usize) -> (Decoded, Result<(), &'static str>) {
        let mut decoded = Decoded { bytes: Vec::with_capacity(limit.min(text.len())), limit, read: 0 };
        let outcome = match self {
            Self::Base64(alphabet, last_chunk) => decoded.base64(text, alphabet, last_chunk),
            Self::Hex => decoded.hex(text).ok_or("Input string must contain hex characters in even length"),
        };
        (decoded, outcome)
    }
}

impl Decoded {
    fn hex(&mut self, text: Chars) -> Option<()> {
        let digit = |index| char::from_u32(text.get(index)?.into())?.to_digit(16);
        text.len().is_multiple_of(2).then_some(())?;
        while self.read < text.len() && self.bytes.len() < self.limit {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Some(())
    }

    fn base64(&mut self, text: Chars, alphabet: Alphabet, last_chunk: LastChunk) -> Result<(), &'static str> {
        const INVALID: &str = "Found a character that cannot be part of a valid base64 string.";
        const INCOMPLETE: &str = "The base64 input terminates with a single character, excluding padding (=).";
        const PAD: u16 = b'=' as u16;
        let mut digits = [None; 128];
        alphabet.iter().zip(0u8..).for_each(|(&character, digit)| digits[usize::from(character)] = Some(digit));
        let mut units = text.iter().enumerate().filter(|(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
        let (mut chunk, mut count) = (0u32, 0usize);
        let is_padded = loop {
            let room = self.limit - self.bytes.len();
            if room == 0 {
                return Ok(());
            }
            let Some((index, unit)) = units.next() else { break false };
            if unit == PAD {
                break true;
            }
            chunk = chunk << 6 | u32::from(digits.get(usize::from(unit)).copied().flatten().ok_or(INVALID)?);
            count += 1;
            if count > room + 1 {
                return Ok(());
            }
            if count == 4 {
                self.bytes.extend_from_slice(&chunk.to_be_bytes()[1..]);
                (chunk, count, self.read) = (0, 0, index + 1);
            }
        };
        let is_partial = match (is_padded, count, units.next().map(|it| it.1), units.next()) {
            (false, ..) => count > 0,
            (true, 2, None, _) => true,
            (true, 2, Some(PAD), None) | (true, 3, None, _) => false,
            _ => return Err(INVALID),
        };
        if is_partial && last_chunk == LastChunk::StopBeforePartial {
            return Ok(());
        }
        if is_partial && (is_padded || count == 1 || last_chunk == LastChunk::Strict) {
            return Err(INCOMPLETE);
        }
        if count > 0 {
            let bytes = (chunk << (6 * (4 - count))).to_be_bytes();
            if last_chunk == LastChunk::Strict && bytes[count] != 0 {
                return Err("The base64 input terminates with non-zero padding bits.");
            }
            self.bytes.extend_from_slice(&bytes[1..count]);
        }
        self.read = text.len();
        Ok(())
    }
}

fn this(vm: &mut Vm, call: Call) -> Completion<TypedArray> {
    let array = call.this().cast().filter(|array: &TypedArray| array.kind() == Kind::Uint8Array);
    array.ok_or_else(|| receiver::incompatible_with(vm, call, "Uint8Array", call.this()))
}

fn input(vm: &mut Vm, call: Call) -> Completion<JsString> {
    call.arg(0).as_string().ok_or_else(|| error::type_error(vm, "input argument must be a string"))
}

fn decode_to_new(vm: &mut Vm, call: Call, format: ReadFormat) -> Completion {
    let (text, format) = (input(vm, call)?, format(vm, call.arg(1))?);
    let (decoded, outcome) = format.decode(text.flat(vm)?.chars(), JsString::MAX_LENGTH);
    outcome.map_err(|message| error::syntax_error(vm, message))?;
    let array = create(vm, Element::Uint8, decoded.bytes.len())?;
    array.bytes_mut(vm).copy_from_slice(&decoded.bytes);
    Ok(array.into())
}

fn decode_into(vm: &mut Vm, call: Call, format: ReadFormat) -> Completion {
    let (array, text, format) = (this(vm, call)?, input(vm, call)?, format(vm, call.arg(1))?);
    let length = length_of(vm, call, array)?;
    let (decoded, outcome) = format.decode(text.flat(vm)?.chars(), length);
    array.bytes_mut(vm)[..decoded.bytes.len()].copy_from_slice(&decoded.bytes);
    outcome.map_err(|message| error::syntax_error(vm, message))?;
    let result = Object::plain(vm);
    for (name, count) in [("read", decoded.read), ("written", decoded.bytes.len())] {
        let key = PropertyKey::named(vm, name);
        result.create(vm, key, count.into())?;
    }
    Ok(result.into())
}

fn to_base64(vm: &mut Vm, call: Call) -> Completion {
    let (array, alphabet) = (this(vm, call)?, choose(vm, call.arg(0), "alphabet", &ALPHABETS)?);
    let omits_padding = option(vm, call.arg(0), "omitPadding")?.to_boolean();
    let length = length_of(vm, call, array)?;
    let (digit_count, padded_length) = ((length * 4).div_ceil(3), length.div_ceil(3) * 4);
    JsString::check_length(vm, padded_length)?;
    let mut text = Vec::with_capacity(padded_length);
    for bytes in array.bytes(vm)[..length].chunks(3) {
        let chunk = bytes.iter().zip([16, 8, 0]).fold(0, |chunk, (&byte, shift)| chunk | usize::from(byte) << shift);
        text.extend([18, 12, 6, 0].map(|shift| alphabet[chunk >> shift & 63]));
    }
    text[digit_count..].fill(b'=');
    Ok(JsString::from_latin1(vm, if omits_padding { &text[..digit_count] } else { &text }).into())
}

fn to_hex(vm: &mut Vm, call: Call) -> Completion {
    let array = this(vm, call)?;
    let length = length_of(vm, call, array)?;
    JsString::check_length(vm, length * 2)?;
    let digits = |&byte: &u8| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    let text: Vec<u8> = array.bytes(vm)[..length].iter().flat_map(digits).collect();
    Ok(JsString::from_latin1(vm, &text).into())
}
