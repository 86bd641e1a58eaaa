//! Escapes and group names. The functions for escapes start just after the backslash.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::cursor::Cursor;
use crate::Error;
use crate::ast::Class;
use crate::charset::{MAX_CODE_POINT, join_surrogates};
use crate::property::Property;

/// What a property escape counts toward the size of the pattern.
const PROPERTY_SIZE: usize = 1 << 8;
const STRING_PROPERTY_SIZE: usize = 1 << 16;

/// Reads an escape that stands for a class, if there is one.
pub fn class(cursor: &mut Cursor, bad_property: Error) -> Result<Option<Class>, Error> {
    let letter = cursor.peek().ok_or(Error::EscapeAtEnd)?;
    let negated = letter.is_ascii_uppercase();
    let class = match letter.to_ascii_lowercase() {
        'd' => Class::Digit,
        's' => Class::Space,
        'w' => Class::Word,
        'p' if cursor.unicode() => {
            cursor.next();
            let allow_strings = cursor.unicode_sets() && !negated;
            let property =
                property(cursor).filter(|found| allow_strings || !found.has_strings()).ok_or(bad_property)?;
            cursor.charge(if property.has_strings() { STRING_PROPERTY_SIZE } else { PROPERTY_SIZE })?;
            return Ok(Some(Class::Property { property, negated }));
        }
        _ => return Ok(None),
    };
    cursor.next();
    Ok(Some(if negated { Class::Not(Box::new(class)) } else { class }))
}

fn property(cursor: &mut Cursor) -> Option<Property> {
    let mut text = cursor.eat('{').then(String::new)?;
    while !cursor.eat('}') {
        text.push(char::from_u32(cursor.next()?)?);
    }
    Property::named(&text)
}

/// Reads an escape that stands for one character.
pub fn character(cursor: &mut Cursor, in_class: bool) -> Result<u32, Error> {
    let unicode = cursor.unicode();
    let letter = cursor.peek().ok_or(Error::EscapeAtEnd)?;
    let code = cursor.next().ok_or(Error::EscapeAtEnd)?;
    match letter {
        'b' => Ok(0x08),
        't' => Ok(0x09),
        'n' => Ok(0x0A),
        'v' => Ok(0x0B),
        'f' => Ok(0x0C),
        'r' => Ok(0x0D),
        'c' => match cursor.peek() {
            Some(c) if c.is_ascii_alphabetic() || (in_class && !unicode && (c.is_ascii_digit() || c == '_')) => {
                cursor.next();
                Ok(u32::from(c) % 32)
            }
            _ if unicode => Err(Error::UnicodeEscape),
            _ => {
                cursor.position -= 1;
                Ok('\\'.into())
            }
        },
        '0' if !cursor.peek().is_some_and(|c| c.is_ascii_digit()) => Ok(0),
        '0'..='7' if unicode => Err(Error::DecimalEscape),
        '0'..='7' => {
            let more = if letter < '4' { 2 } else { 1 };
            Ok((0..more).map_while(|_| cursor.digit(8)).fold(code - u32::from('0'), |value, digit| value * 8 + digit))
        }
        'x' => cursor.hexadecimal(2).or((!unicode).then_some(code)).ok_or(Error::Escape),
        'u' => code_point(cursor, unicode).or((!unicode).then_some(code)).ok_or(Error::UnicodeEscape),
        'k' if cursor.groups().named => Err(Error::Escape),
        _ if !unicode || "^$\\.*+?()[]{}|/".contains(letter) => Ok(code),
        '-' if in_class => Ok(code),
        _ if in_class && cursor.unicode_sets() && "&!#%,:;<=>@`~".contains(letter) => Ok(code),
        _ => Err(Error::Escape),
    }
}

/// Reads what follows `\u`.
fn code_point(cursor: &mut Cursor, unicode: bool) -> Option<u32> {
    if unicode && cursor.eat('{') {
        return cursor.number(16).filter(|&c| c <= MAX_CODE_POINT && cursor.eat('}'));
    }
    let unit = cursor.hexadecimal(4)?;
    let pair = cursor.attempt(|cursor| {
        let trail = (unicode && cursor.eat_text("\\u")).then(|| cursor.hexadecimal(4))??;
        join_surrogates(unit, trail)
    });
    Some(pair.unwrap_or(unit))
}

/// Reads a name and its closing `>`. A name is made of code points in every mode.
pub fn group_name(cursor: &mut Cursor) -> Result<String, Error> {
    let mut name = String::new();
    loop {
        let code = if cursor.eat_text("\\u") {
            code_point(cursor, true).ok_or(Error::UnicodeEscape)?
        } else if !name.is_empty() && cursor.eat('>') {
            return Ok(name);
        } else {
            cursor.read(true).ok_or(Error::GroupName)?
        };
        let allowed = |&c: &char| match c {
            '$' | '_' => true,
            _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(c),
            _ => matches!(c, '\u{200C}' | '\u{200D}') || CodePointSetData::new::<IdContinue>().contains(c),
        };
        name.push(char::from_u32(code).filter(allowed).ok_or(Error::GroupName)?);
    }
}
