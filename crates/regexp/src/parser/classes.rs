//! Bracketed classes: the flat ranges of every other mode, and the set notation of `v`.

use super::cursor::Cursor;
use super::escapes;
use crate::Error;
use crate::ast::Class;

enum Operand {
    Character(u32),
    Class(Class),
}

impl From<Operand> for Class {
    fn from(operand: Operand) -> Class {
        match operand {
            Operand::Character(c) => Class::Range(c, c),
            Operand::Class(class) => class,
        }
    }
}

/// Reads a class from just after its `[`.
pub fn bracketed(cursor: &mut Cursor) -> Result<Class, Error> {
    cursor.descend()?;
    let negated = cursor.eat('^');
    let class = if cursor.unicode_sets() { set_expression(cursor)? } else { ranges(cursor)? };
    cursor.ascend();
    match negated {
        true if class.may_contain_strings() => Err(Error::NegatedStrings),
        true => Ok(Class::Not(Box::new(class))),
        false => Ok(class),
    }
}

fn range(first: Operand, last: Operand) -> Result<Class, Error> {
    match (first, last) {
        (Operand::Character(first), Operand::Character(last)) if first <= last => Ok(Class::Range(first, last)),
        (Operand::Character(_), Operand::Character(_)) => Err(Error::RangeOrder),
        _ => Err(Error::Class),
    }
}

fn ranges(cursor: &mut Cursor) -> Result<Class, Error> {
    let mut members = Vec::new();
    while !cursor.eat(']') {
        let first = atom(cursor)?;
        if cursor.at_text("-]") || !cursor.eat('-') {
            members.push(first.into());
            continue;
        }
        let last = atom(cursor)?;
        if cursor.unicode() || matches!((&first, &last), (Operand::Character(_), Operand::Character(_))) {
            members.push(range(first, last)?);
        } else {
            members.extend([first, Operand::Character('-'.into()), last].map(Class::from));
        }
    }
    Ok(Class::Union(members))
}

fn atom(cursor: &mut Cursor) -> Result<Operand, Error> {
    let start = cursor.position;
    if cursor.eat('\\')
        && let Some(class) = escapes::class(cursor, Error::ClassPropertyName)?
    {
        return Ok(Operand::Class(class));
    }
    cursor.position = start;
    character(cursor).map(Operand::Character)
}

fn character(cursor: &mut Cursor) -> Result<u32, Error> {
    if cursor.eat('\\') {
        return escapes::character(cursor, true);
    }
    if cursor.unicode_sets()
        && let Some(c) = cursor.peek()
    {
        if "()[]{}/-|".contains(c) {
            return Err(Error::ClassCharacter);
        }
        if cursor.peek_at(1) == Some(c) && "&!#$%*+,.:;<=>?@^`~".contains(c) {
            return Err(Error::SetOperation);
        }
    }
    cursor.next().ok_or(Error::UnterminatedClass)
}

fn set_expression(cursor: &mut Cursor) -> Result<Class, Error> {
    let mut members = Vec::new();
    while !cursor.eat(']') {
        if !members.is_empty() && cursor.at_text("--") {
            return Err(Error::SetOperation);
        }
        let first = set_operand(cursor)?;
        if members.is_empty() && cursor.at_text("--") {
            return operands(cursor, first, "--").map(Class::Difference);
        }
        if members.is_empty() && cursor.at_text("&&") {
            return operands(cursor, first, "&&").map(Class::Intersection);
        }
        if cursor.at_text("--") || !cursor.eat('-') {
            members.push(first.into());
        } else if matches!(first, Operand::Class(_)) {
            return Err(Error::Class);
        } else {
            members.push(range(first, set_operand(cursor)?)?);
        }
    }
    Ok(Class::Union(members))
}

fn operands(cursor: &mut Cursor, first: Operand, operator: &str) -> Result<Vec<Class>, Error> {
    let mut operands = vec![first.into()];
    while !cursor.eat(']') {
        if !cursor.eat_text(operator) {
            return Err(if cursor.peek().is_some() { Error::SetOperation } else { Error::UnterminatedClass });
        }
        if operator == "&&" && cursor.peek() == Some('&') {
            return Err(Error::ClassCharacter);
        }
        operands.push(set_operand(cursor)?.into());
    }
    Ok(operands)
}

fn set_operand(cursor: &mut Cursor) -> Result<Operand, Error> {
    if cursor.eat('[') {
        bracketed(cursor).map(Operand::Class)
    } else if cursor.eat_text("\\q") {
        strings(cursor).map(Operand::Class)
    } else {
        atom(cursor)
    }
}

/// Reads what follows `\q`.
fn strings(cursor: &mut Cursor) -> Result<Class, Error> {
    if !cursor.eat('{') {
        return Err(Error::Escape);
    }
    let (mut strings, mut string) = (Vec::new(), Vec::new());
    while !cursor.eat('}') {
        if cursor.eat('|') {
            strings.push(std::mem::take(&mut string));
        } else {
            string.push(character(cursor)?);
        }
    }
    strings.push(string);
    Ok(Class::Strings(strings))
}
