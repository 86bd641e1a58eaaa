//! Strings in UTF-8, Latin-1 and UTF-16. They are copied straight between the heap and the addon's memory.

use std::mem::MaybeUninit;

use smallblock::{HandleScope, Local, Result, String, Units};

use crate::abi::{self, Data, EnvPointer, Finalize, Handle, Length, Out, Room, Status, Text};
use crate::api::with_values;
use crate::finalizers::Finalizer;

trait Encoding {
    type Unit: Copy + From<u8> + Into<u16>;

    fn decode<'s>(scope: &mut HandleScope<'s>, encoded: &[Self::Unit]) -> Result<Local<'s, String>>;

    fn encoded_length(units: Units) -> usize {
        match units {
            Units::Latin1(units) => units.len(),
            Units::Utf16(units) => units.len(),
        }
    }

    /// Writes as much as fits, and returns how much that was.
    fn encode(units: Units, out: &mut [MaybeUninit<Self::Unit>]) -> usize;
}

#[inline]
fn copy<A: Copy, B>(units: &[A], out: &mut [MaybeUninit<B>], convert: impl Fn(A) -> B) -> usize {
    out.iter_mut().zip(units).for_each(|(place, &unit)| *place = MaybeUninit::new(convert(unit)));
    units.len().min(out.len())
}

enum Latin1 {}

impl Encoding for Latin1 {
    type Unit = u8;

    fn decode<'s>(scope: &mut HandleScope<'s>, encoded: &[u8]) -> Result<Local<'s, String>> {
        String::from_units(scope, Units::Latin1(encoded))
    }

    fn encode(units: Units, out: &mut [MaybeUninit<u8>]) -> usize {
        match units {
            Units::Latin1(units) => copy(units, out, |unit| unit),
            Units::Utf16(units) => copy(units, out, |unit| unit as u8),
        }
    }
}

enum Utf16 {}

impl Encoding for Utf16 {
    type Unit = u16;

    fn decode<'s>(scope: &mut HandleScope<'s>, encoded: &[u16]) -> Result<Local<'s, String>> {
        String::from_units(scope, Units::Utf16(encoded))
    }

    fn encode(units: Units, out: &mut [MaybeUninit<u16>]) -> usize {
        match units {
            Units::Latin1(units) => copy(units, out, u16::from),
            Units::Utf16(units) => copy(units, out, |unit| unit),
        }
    }
}

enum Utf8 {}

fn characters(units: &[u16]) -> impl Iterator<Item = char> {
    char::decode_utf16(units.iter().copied()).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// Never writes part of a character.
fn encode_characters(characters: impl Iterator<Item = char>, out: &mut [MaybeUninit<u8>]) -> usize {
    let mut length = 0;
    for character in characters {
        let Some(place) = out.get_mut(length..length + character.len_utf8()) else { break };
        length += copy(character.encode_utf8(&mut [0; 4]).as_bytes(), place, |byte| byte);
    }
    length
}

impl Encoding for Utf8 {
    type Unit = u8;

    fn decode<'s>(scope: &mut HandleScope<'s>, encoded: &[u8]) -> Result<Local<'s, String>> {
        String::new(scope, &abi::decode(encoded))
    }

    fn encoded_length(units: Units) -> usize {
        match units {
            Units::Latin1(units) if units.is_ascii() => units.len(),
            Units::Latin1(units) => units.len() + units.iter().filter(|unit| !unit.is_ascii()).count(),
            Units::Utf16(units) => characters(units).map(char::len_utf8).sum(),
        }
    }

    fn encode(units: Units, out: &mut [MaybeUninit<u8>]) -> usize {
        match units {
            Units::Latin1(units) if units[..units.len().min(out.len())].is_ascii() => copy(units, out, |unit| unit),
            Units::Latin1(units) => encode_characters(units.iter().copied().map(char::from), out),
            Units::Utf16(units) => encode_characters(characters(units), out),
        }
    }
}

fn create<E: Encoding>(env: EnvPointer, text: Text<E::Unit>, length: Length, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        result.require()?;
        result.set(E::decode(api.scope, text.units(length)?).or(Err(Status::GenericFailure))?)
    })
}

/// Without a buffer, gives only the length. With one, writes what fits before a final zero.
fn read<E: Encoding>(
    env: EnvPointer,
    value: Handle,
    mut buffer: Room<E::Unit>,
    capacity: Length,
    result: Out<usize>,
) -> Status {
    with_values(env, |api| {
        let string = api.cast::<String>(value, Status::StringExpected)?;
        // No unit takes more than three.
        let Some(out) = buffer.places(capacity, string.length() * 3 + 1) else {
            return result.set(string.with_units(api.scope, E::encoded_length));
        };
        let room = out.len().saturating_sub(1);
        let length = string.with_units(api.scope, |units| E::encode(units, &mut out[..room]));
        if let Some(end) = out.get_mut(length) {
            end.write(0.into());
        }
        result.offer(length);
        Ok(())
    })
}

// A string becomes a key on its first use as one, so a key needs no making of its own.
macro_rules! encodings {
    ($($encoding:ident($unit:ty): $create:ident, $create_key:ident, $read:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $create(env: EnvPointer, text: Text<$unit>, length: Length, result: Out<Handle>) -> Status {
            create::<$encoding>(env, text, length, result)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $create_key(env: EnvPointer, text: Text<$unit>, length: Length, result: Out<Handle>) -> Status {
            create::<$encoding>(env, text, length, result)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $read(env: EnvPointer, value: Handle, buffer: Room<$unit>, capacity: Length, result: Out<usize>) -> Status {
            read::<$encoding>(env, value, buffer, capacity, result)
        }
    )*};
}

encodings! {
    Latin1(u8): napi_create_string_latin1, node_api_create_property_key_latin1, napi_get_value_string_latin1;
    Utf8(u8): napi_create_string_utf8, node_api_create_property_key_utf8, napi_get_value_string_utf8;
    Utf16(u16): napi_create_string_utf16, node_api_create_property_key_utf16, napi_get_value_string_utf16;
}

/// The API lets an engine copy an external string, if it says so and has run the finalizer by the time it returns.
fn release_copied(
    env: EnvPointer,
    start: Data,
    finalize: Option<Finalize>,
    hint: Data,
    was_copied: Out<bool>,
) -> Status {
    with_values(env, |api| {
        was_copied.offer(true);
        // An exception that was pending before the finalizer ran comes back from it, and is pending again.
        let finalizer = Finalizer::new(api.env, finalize, start, hint);
        if let Some(Err(error)) = finalizer.map(|finalizer| finalizer.run(api.scope)) {
            api.env.throw(error);
        }
        Ok(())
    })
}

macro_rules! external_strings {
    ($($encoding:ident($unit:ty): $name:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            env: EnvPointer,
            text: Text<$unit>,
            length: Length,
            finalize: Option<Finalize>,
            hint: Data,
            result: Out<Handle>,
            was_copied: Out<bool>,
        ) -> Status {
            match create::<$encoding>(env, text, length, result) {
                Status::Ok => release_copied(env, text.address(), finalize, hint, was_copied),
                failure => failure,
            }
        }
    )*};
}

external_strings! {
    Latin1(u8): node_api_create_external_string_latin1;
    Utf16(u16): node_api_create_external_string_utf16;
}
