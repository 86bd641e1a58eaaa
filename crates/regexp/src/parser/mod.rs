//! The pattern grammar, with Annex B: <https://tc39.es/ecma262/#sec-patterns>.
//!
//! Every error is found here, limits included, so compiling a parsed pattern cannot fail.

mod classes;
mod cursor;
mod escapes;

use std::collections::HashMap;

use crate::ast::{GroupName, Node, Pattern, Quantifier, UNBOUNDED};
use crate::{Error, Flags};
use cursor::Cursor;

const MAX_CAPTURES: u32 = 32767;

pub fn parse(source: &[u16], flags: Flags) -> Result<Pattern, Error> {
    let mut parser = Parser {
        cursor: Cursor::new(source, flags)?,
        flags,
        capture_count: 1,
        names: Vec::new(),
        name_indices: HashMap::new(),
        visible_names: Vec::new(),
        referenced_names: Vec::new(),
        has_backreferences: false,
    };
    let root = parser.disjunction()?;
    if parser.cursor.peek().is_some() {
        return Err(Error::UnmatchedParenthesis);
    }
    for name in &parser.referenced_names {
        let &index = parser.name_indices.get(name).ok_or(Error::UnknownGroupName)?;
        parser.cursor.charge(parser.names[index].groups.len())?;
    }
    let Parser { cursor, capture_count, names, has_backreferences, .. } = parser;
    Ok(Pattern { root, size: cursor.size, capture_count, names, has_backreferences })
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// As changed by the enclosing modifier groups.
    flags: Flags,
    capture_count: u32,
    names: Vec<GroupName>,
    name_indices: HashMap<String, usize>,
    /// The names of groups that could take part in a match together with the current position.
    visible_names: Vec<usize>,
    referenced_names: Vec<String>,
    has_backreferences: bool,
}

enum GroupKind {
    Capture(u32),
    Modified(Flags),
    Look { behind: bool, negated: bool },
}

impl Parser<'_> {
    fn disjunction(&mut self) -> Result<Node, Error> {
        let outer_names = self.visible_names.len();
        let (mut alternatives, mut terms, mut hidden_names) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if self.cursor.eat('|') {
                alternatives.push(Node::Sequence(std::mem::take(&mut terms)));
                hidden_names.extend(self.visible_names.drain(outer_names..));
            } else if matches!(self.cursor.peek(), None | Some(')')) {
                break;
            } else {
                terms.push(self.term()?);
            }
        }
        self.visible_names.append(&mut hidden_names);
        if alternatives.is_empty() {
            return Ok(Node::Sequence(terms));
        }
        alternatives.push(Node::Sequence(terms));
        Ok(Node::Alternatives(alternatives))
    }

    fn term(&mut self) -> Result<Node, Error> {
        let captures_before = self.capture_count;
        let atom = if self.cursor.eat('(') { self.group()? } else { self.atom()? };
        // A loop or a lookaround saves and clears each group inside it.
        let captures = (self.capture_count - captures_before) as usize;
        self.cursor.charge(if matches!(atom, Node::Look { .. }) { captures } else { 0 })?;
        if matches!(atom, Node::Start | Node::End | Node::WordBoundary { .. }) {
            return Ok(atom);
        }
        let Some(quantifier) = self.quantifier()? else { return Ok(atom) };
        if matches!(atom, Node::Look { behind, .. } if behind || self.cursor.unicode()) {
            return Err(Error::Quantifier);
        }
        self.cursor.charge(captures).map(|()| Node::Repeat(quantifier, Box::new(atom)))
    }

    #[inline(never)]
    fn atom(&mut self) -> Result<Node, Error> {
        if self.braces().is_some() {
            return Err(Error::NothingToRepeat);
        }
        let code = self.cursor.next().ok_or(Error::UnterminatedGroup)?;
        Ok(match char::from_u32(code) {
            Some('^') => Node::Start,
            Some('$') => Node::End,
            Some('.') => Node::Dot,
            Some('[') => Node::Class(classes::bracketed(&mut self.cursor)?),
            Some('\\') => self.escape()?,
            Some('*' | '+' | '?') => return Err(Error::NothingToRepeat),
            Some('{' | '}' | ']') if self.cursor.unicode() => return Err(Error::LoneBracket),
            _ => Node::Character(code),
        })
    }

    fn escape(&mut self) -> Result<Node, Error> {
        let cursor = &mut self.cursor;
        let start = cursor.position;
        match cursor.peek() {
            Some(letter @ ('b' | 'B')) => {
                cursor.next();
                return Ok(Node::WordBoundary { negated: letter == 'B' });
            }
            Some('1'..='9') => {
                if let Some(group) = cursor.decimal().filter(|&group| group <= cursor.groups().count) {
                    self.has_backreferences = true;
                    return Ok(Node::Backreference(group));
                }
                if cursor.unicode() {
                    return Err(Error::Escape);
                }
                cursor.position = start;
            }
            Some('k') if cursor.unicode() || cursor.groups().named => {
                if !cursor.eat_text("k<") {
                    return Err(Error::NamedReference);
                }
                let name = escapes::group_name(cursor)?;
                self.referenced_names.push(name.clone());
                self.has_backreferences = true;
                return Ok(Node::NamedBackreference(name));
            }
            _ => {}
        }
        match escapes::class(cursor, Error::PropertyName)? {
            Some(class) => Ok(Node::Class(class)),
            None => escapes::character(cursor, false).map(Node::Character),
        }
    }

    fn quantifier(&mut self) -> Result<Option<Quantifier>, Error> {
        let (min, max) = match self.cursor.peek() {
            Some(symbol @ ('*' | '+' | '?')) => {
                self.cursor.next();
                (u32::from(symbol == '+'), if symbol == '?' { 1 } else { UNBOUNDED })
            }
            Some('{') => match self.braces() {
                Some((min, max)) if min > max => return Err(Error::QuantifierOrder),
                Some(bounds) => bounds,
                None if self.cursor.unicode() => return Err(Error::IncompleteQuantifier),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        // No input is long enough to tell a bound beyond 31 bits from none.
        let limit = i32::MAX as u32;
        let max = if max >= limit { UNBOUNDED } else { max };
        Ok(Some(Quantifier { min: min.min(limit - 1), max, greedy: !self.cursor.eat('?') }))
    }

    /// Reads `{n}`, `{n,}` or `{n,m}`, or else nothing.
    fn braces(&mut self) -> Option<(u32, u32)> {
        self.cursor.attempt(|cursor| {
            let min = cursor.eat('{').then(|| cursor.decimal())??;
            let max = if cursor.eat(',') { cursor.decimal().unwrap_or(UNBOUNDED) } else { min };
            cursor.eat('}').then_some((min, max))
        })
    }

    fn group(&mut self) -> Result<Node, Error> {
        self.cursor.descend()?;
        let outer_flags = self.flags;
        let kind = self.group_kind()?;
        let body = Box::new(self.disjunction()?);
        if !self.cursor.eat(')') {
            return Err(Error::UnterminatedGroup);
        }
        self.flags = outer_flags;
        self.cursor.ascend();
        Ok(match kind {
            GroupKind::Capture(group) => Node::Capture(group, body),
            GroupKind::Modified(flags) => Node::Modified(flags, body),
            GroupKind::Look { behind, negated } => Node::Look { behind, negated, body },
        })
    }

    #[inline(never)]
    fn group_kind(&mut self) -> Result<GroupKind, Error> {
        if self.cursor.eat('?') {
            let behind = self.cursor.eat('<');
            let negated = self.cursor.eat('!');
            if negated || self.cursor.eat('=') {
                return Ok(GroupKind::Look { behind, negated });
            }
            if !behind {
                self.modifiers()?;
                return Ok(GroupKind::Modified(self.flags));
            }
            self.declare_name()?;
        }
        if self.capture_count > MAX_CAPTURES {
            return Err(Error::TooManyCaptures);
        }
        self.capture_count += 1;
        Ok(GroupKind::Capture(self.capture_count - 1))
    }

    fn declare_name(&mut self) -> Result<(), Error> {
        let name = escapes::group_name(&mut self.cursor)?;
        let index = *self.name_indices.entry(name.clone()).or_insert(self.names.len());
        if index == self.names.len() {
            self.names.push(GroupName { name, groups: Vec::new() });
        } else if self.visible_names.contains(&index) {
            return Err(Error::DuplicateGroupName);
        }
        self.visible_names.push(index);
        self.names[index].groups.push(self.capture_count);
        Ok(())
    }

    /// Reads what lies between `(?` and the body of a group that does not capture.
    fn modifiers(&mut self) -> Result<(), Error> {
        let (mut added, mut removed, mut removing) = (0, 0, false);
        while !self.cursor.eat(':') {
            match self.cursor.peek() {
                Some('-') if removing => return Err(Error::MultipleDashes),
                Some('-') => removing = true,
                Some(letter @ ('i' | 'm' | 's')) => {
                    let bit = Flags::bit(letter).ok_or(Error::Group)?;
                    if (added | removed) & bit != 0 {
                        return Err(Error::RepeatedFlag);
                    }
                    *(if removing { &mut removed } else { &mut added }) |= bit;
                }
                _ => return Err(Error::Group),
            }
            self.cursor.next();
        }
        if removing && added | removed == 0 {
            return Err(Error::FlagGroup);
        }
        self.flags = self.flags.modified(added, removed);
        Ok(())
    }
}
