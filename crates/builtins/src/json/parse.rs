//! The JSON parser. It does not recurse, so nesting is limited only by memory.
//!
//! The members of unfinished arrays and objects wait on a stack, so that each is made at its final size.

use smallblock_vm::object::own::DEFINED_LIMIT;
use smallblock_vm::{
    Array, Chars, Completion, Intrinsic, JsString, Kind, List, Object, PropertyKey, Record, StringBuilder, Throw,
    Value, Vm, error, gc, number,
};
use smallvec::SmallVec;

use super::messages::{located, unexpected};
use super::unit::{Unit, is_plain};

const RECENT_KEYS: usize = 256;
const RECENT_SHAPES: usize = 64;

/// With `ANNOTATE`, the result is the tree of annotations that `revive` describes.
pub fn parse<const ANNOTATE: bool>(vm: &mut Vm, text: JsString) -> Completion {
    match text.flat(vm)?.chars() {
        Chars::Latin1(bytes) => Parser::new(bytes).document::<ANNOTATE>(vm),
        Chars::Utf16(units) => Parser::new(units).document::<ANNOTATE>(vm),
    }
}

/// It lives on the native stack, where the collector sees its caches.
struct Parser<'a, U> {
    text: &'a [U],
    position: usize,
    /// Names, by a cheap hash of their spelling.
    recent_keys: [Option<PropertyKey>; RECENT_KEYS],
    /// Objects that no script has seen, by a hash of their keys. One lends its shape to the next with the same keys.
    recent_shapes: [Option<Object>; RECENT_SHAPES],
}

/// An array or object whose end has not been read.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    /// Where its members start on the stack of values.
    first: u32,
}

/// The values that wait for their array or object, and their annotations if those are wanted.
struct Stacks {
    keys: List,
    values: List,
    annotations: Option<List>,
}

impl<'a, U: Unit> Parser<'a, U> {
    #[inline(always)]
    fn new(text: &'a [U]) -> Self {
        Self { text, position: 0, recent_keys: [None; _], recent_shapes: [None; _] }
    }

    /// The next unit; 0xff for one that is not Latin-1, and zero at the end.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.position).map_or(0, |&unit| unit.into().min(0xff) as u8)
    }

    #[inline(always)]
    fn next_token(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.position += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.position += 1;
        }
        is_there
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.next_token();
        self.eat(byte)
    }

    fn document<const ANNOTATE: bool>(&mut self, vm: &mut Vm) -> Completion {
        let mut open = SmallVec::<[Open; 32]>::new();
        let mut stacks =
            Stacks { keys: List::new(vm), values: List::new(vm), annotations: ANNOTATE.then(|| List::new(vm)) };
        loop {
            let (token, start) = (self.next_token(), self.position);
            let mut value = match token {
                b'"' => self.string(vm, JsString::from_chars)?.into(),
                b'-' | b'0'..=b'9' => self.number(vm)?,
                b't' => self.word(vm, b"true", Value::TRUE)?,
                b'f' => self.word(vm, b"false", Value::FALSE)?,
                b'n' => self.word(vm, b"null", Value::NULL)?,
                b'[' | b'{' => {
                    self.position += 1;
                    let is_object = token == b'{';
                    if !self.eat_token(if is_object { b'}' } else { b']' }) {
                        vm.poll().and_then(|()| gc::afford(vm, size_of_val(&*open)))?;
                        open.push(Open { is_object, first: stacks.values.len() as u32 });
                        if is_object {
                            self.key(vm, &mut stacks.keys, "Expected property name or '}' in JSON")?;
                        }
                        continue;
                    }
                    if is_object { Object::plain(vm).into() } else { Array::new(vm).into() }
                }
                _ => return Err(self.unexpected(vm)),
            };
            let mut annotation =
                if ANNOTATE { Record::new(vm, &[value, start.into(), self.position.into()]).into() } else { value };
            loop {
                let Some(&container) = open.last() else {
                    self.next_token();
                    if self.position < self.text.len() {
                        return Err(self.fail(vm, "Unexpected non-whitespace character after JSON"));
                    }
                    return Ok(if ANNOTATE { annotation } else { value });
                };
                stacks.values.push(vm, value)?;
                if ANNOTATE && let Some(annotations) = &mut stacks.annotations {
                    annotations.push(vm, annotation)?;
                }
                if self.eat_token(b',') {
                    if container.is_object {
                        self.key(vm, &mut stacks.keys, "Expected double-quoted property name in JSON")?;
                    }
                    break;
                }
                (value, annotation) = self.close(vm, container, &mut stacks)?;
                open.pop();
            }
        }
    }

    /// Reads the end of a container. Returns it, and its annotation if there are any.
    fn close(&mut self, vm: &mut Vm, container: Open, stacks: &mut Stacks) -> Completion<(Value, Value)> {
        vm.poll()?;
        if container.is_object && !self.eat(b'}') {
            return Err(self.fail(vm, "Expected ',' or '}' after property value in JSON"));
        }
        if !container.is_object && !self.eat(b']') {
            return Err(self.fail(vm, "Expected ',' or ']' after array element in JSON"));
        }
        let first = container.first as usize;
        let first_key = stacks.keys.len() - if container.is_object { stacks.values.len() - first } else { 0 };
        let mut gather = |vm: &mut Vm, members: &mut List| {
            let gathered = match container.is_object {
                true => self.object(vm, &stacks.keys[first_key..], &members[first..])?.into(),
                false => Array::from_values(vm, &members[first..]).into(),
            };
            members.truncate(vm, first);
            Ok(gathered)
        };
        let value = gather(vm, &mut stacks.values)?;
        let members = stacks.annotations.as_mut().map(|annotations| gather(vm, annotations)).transpose()?;
        stacks.keys.truncate(vm, first_key);
        Ok((value, members.map_or(value, |members| Record::new(vm, &[value, members]).into())))
    }

    fn object(&mut self, vm: &mut Vm, keys: &[Value], values: &[Value]) -> Completion<Object> {
        let hash = keys.iter().fold(0u64, |hash, key| (hash ^ key.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let recent = &mut self.recent_shapes[(hash >> 48) as usize % RECENT_SHAPES];
        if let Some(model) = *recent
            && let shape = &vm.shapes[model.shape()]
            && usize::from(shape.count) == keys.len()
            && keys.iter().zip(0..).all(|(&key, index)| shape.property(index).0.raw() == key)
        {
            return Ok(Object::with_shape(vm, model.shape(), values));
        }
        let capacity = Object::rounded_capacity(if keys.len() > DEFINED_LIMIT.into() { 0 } else { keys.len() });
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        let root = Object::root_shape(vm, Kind::Object, prototype.into(), capacity);
        let object = Object::with_shape(vm, root, &[]);
        keys.iter().zip(values).try_for_each(|(&key, &value)| object.create(vm, PropertyKey::from_raw(key), value))?;
        *recent = Some(object);
        Ok(object)
    }

    /// Reads a property's name and the colon after it.
    #[inline]
    fn key(&mut self, vm: &mut Vm, keys: &mut List, complaint: &str) -> Completion<()> {
        if self.next_token() != b'"' {
            return Err(self.fail(vm, complaint));
        }
        let rest = &self.text[self.position + 1..];
        let key = match rest.split_at(U::plain_length(rest)) {
            (name @ &[first, .., last], &[end, ..]) if end.into() == b'"'.into() => {
                self.position += name.len() + 2;
                let sampled = [first, name[name.len() / 2], last].map(|unit| usize::from(unit.into()));
                let hash = sampled.into_iter().fold(name.len(), |hash, unit| hash * 37 + unit);
                let (recent, name) = (&mut self.recent_keys[hash % RECENT_KEYS], U::chars(name));
                match recent.filter(|key| key.as_name().is_some_and(|atom| atom.flat_anyway(vm).chars() == name)) {
                    Some(key) => key,
                    None => *recent.insert(PropertyKey::from_chars(vm, name)),
                }
            }
            _ => self.string(vm, PropertyKey::from_chars)?,
        };
        if !self.eat_token(b':') {
            return Err(self.fail(vm, "Expected ':' after property name in JSON"));
        }
        keys.push_key(vm, key)
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Chars<'a> {
        let rest = &self.text[self.position..];
        let run = &rest[..U::plain_length(rest)];
        self.position += run.len();
        U::chars(run)
    }

    #[inline(always)]
    fn string<T>(&mut self, vm: &mut Vm, make: impl FnOnce(&mut Vm, Chars) -> T) -> Completion<T> {
        self.position += 1;
        let run = self.plain_run();
        if self.eat(b'"') { Ok(make(vm, run)) } else { self.unescape(vm, run).map(|out| make(vm, out.chars())) }
    }

    /// Reads the rest of a string that starts with `run`.
    fn unescape(&mut self, vm: &mut Vm, run: Chars) -> Completion<StringBuilder> {
        let mut out = StringBuilder::with_capacity(run.len() + 64);
        out.push_chars(run);
        while !self.eat(b'"') {
            if self.short_escapes(&mut out) {
                out.push_chars(self.plain_run());
                continue;
            }
            let unit = match self.text.get(self.position).map(|&unit| unit.into()) {
                None => return Err(self.fail(vm, "Unterminated string in JSON")),
                Some(..0x20) => return Err(self.fail(vm, "Bad control character in string literal in JSON")),
                Some(0x5c) => self.escape(vm)?,
                Some(surrogate) => surrogate,
            };
            self.position += 1;
            out.push_unit(unit);
            out.push_chars(self.plain_run());
        }
        Ok(out)
    }

    /// Reads one-letter escapes for as long as they come close together. Returns whether there were any.
    #[inline(always)]
    fn short_escapes(&mut self, out: &mut StringBuilder) -> bool {
        const LONGEST_GAP: usize = 3;
        let (mut rest, mut bytes, mut length, mut gap) = (&self.text[self.position..], [0; 32], 0, LONGEST_GAP);
        while let [first, second, ..] = *rest
            && length < bytes.len()
        {
            match (first.into(), short_escape(second.into())) {
                (0x5c, Some(byte)) => (bytes[length], rest, gap) = (byte, &rest[2..], 0),
                (unit @ ..0x100, _) if gap < LONGEST_GAP && is_plain(unit) => {
                    (bytes[length], rest, gap) = (unit as u8, &rest[1..], gap + 1);
                }
                _ => break,
            }
            length += 1;
        }
        self.position = self.text.len() - rest.len();
        out.push_chars(Chars::Latin1(&bytes[..length]));
        length > 0
    }

    /// Moves from a backslash to the last unit of its escape.
    fn escape(&mut self, vm: &mut Vm) -> Completion<u16> {
        self.position += 1;
        if let Some(byte) = short_escape(self.peek().into()) {
            return Ok(byte.into());
        }
        Ok(match self.peek() {
            b'u' => (0..4).try_fold(0, |code, _| {
                self.position += 1;
                let digit = char::from(self.peek()).to_digit(16);
                digit.map(|digit| code * 16 + digit as u16).ok_or_else(|| self.fail(vm, "Bad Unicode escape in JSON"))
            })?,
            _ if self.position == self.text.len() => return Err(self.unexpected(vm)),
            _ => return Err(self.fail(vm, "Bad escaped character in JSON")),
        })
    }

    /// Reads one digit or more onto the end of `value`, which wraps. Returns how many there were.
    #[inline(always)]
    fn digits(&mut self, vm: &mut Vm, value: &mut u64, complaint: &str) -> Completion<usize> {
        let (rest, mut count) = (&self.text[self.position..], 0);
        while let Some(digit @ 0..10) = rest.get(count).map(|&unit| unit.into().wrapping_sub(b'0'.into())) {
            *value = value.wrapping_mul(10).wrapping_add(digit.into());
            count += 1;
        }
        self.position += count;
        if count == 0 { Err(self.fail(vm, complaint)) } else { Ok(count) }
    }

    #[inline(always)]
    fn number(&mut self, vm: &mut Vm) -> Completion {
        const INT32_DIGITS: usize = 9;
        let (start, is_negative, mut mantissa) = (self.position, self.eat(b'-'), 0);
        let whole =
            if self.eat(b'0') { 1 } else { self.digits(vm, &mut mantissa, "No number after minus sign in JSON")? };
        if whole > INT32_DIGITS
            || matches!(self.peek(), b'0'..=b'9' | b'.' | b'e' | b'E')
            || is_negative && mantissa == 0
        {
            return self.rest_of_number(vm, start, mantissa, whole);
        }
        Ok(Value::int(if is_negative { -(mantissa as i32) } else { mantissa as i32 }))
    }

    /// Goes on after the `whole` digits of a number that begins at `start`.
    #[inline(never)]
    fn rest_of_number(&mut self, vm: &mut Vm, start: usize, mut mantissa: u64, whole: usize) -> Completion {
        if self.peek().is_ascii_digit() {
            return Err(self.unexpected(vm));
        }
        let fraction =
            if self.eat(b'.') { self.digits(vm, &mut mantissa, "Unterminated fractional number in JSON")? } else { 0 };
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm, &mut 0, "Exponent part is missing a number in JSON")?;
        } else if whole + fraction < POWERS_OF_TEN.len() {
            let magnitude = quotient(mantissa, POWERS_OF_TEN[fraction]);
            return Ok(if self.text[start].into() == b'-'.into() { -magnitude } else { magnitude }.into());
        }
        Ok(number::parse(U::chars(&self.text[start..self.position])).into())
    }

    #[inline(always)]
    fn word(&mut self, vm: &mut Vm, word: &[u8], value: Value) -> Completion {
        if word.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err(self.unexpected(vm)) }
    }

    #[cold]
    fn fail(&self, vm: &mut Vm, complaint: &str) -> Throw {
        error::syntax_error(vm, &located(U::chars(self.text), self.position, complaint))
    }

    #[cold]
    fn unexpected(&self, vm: &mut Vm) -> Throw {
        error::syntax_error(vm, &unexpected(U::chars(self.text), self.position))
    }
}

/// What a backslash and this unit stand for.
#[inline(always)]
fn short_escape(unit: u16) -> Option<u8> {
    const MEANINGS: &[u8; 128] = &{
        let (mut table, mut rest): (_, &[u8]) = ([0; 128], b"\"\"\\\\//b\x08t\tn\nf\x0cr\r");
        while let [letter, meaning, after @ ..] = rest {
            (table[*letter as usize], rest) = (*meaning, after);
        }
        table
    };
    MEANINGS.get(usize::from(unit)).copied().filter(|&meaning| meaning != 0)
}

/// Those that fit 64 bits. Each is also an exact double.
const POWERS_OF_TEN: &[u64; 20] = &{
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// Correctly rounded.
#[inline]
fn quotient(dividend: u64, power_of_ten: u64) -> f64 {
    if dividend < 1 << f64::MANTISSA_DIGITS || power_of_ten == 1 {
        return dividend as f64 / power_of_ten as f64;
    }
    // Scaled so that the quotient has 62 or 63 bits. Its lowest then stands for the remainder, which only breaks a tie.
    let shift = 62 + dividend.leading_zeros() - power_of_ten.leading_zeros();
    let (scaled, divisor) = (u128::from(dividend) << shift, u128::from(power_of_ten));
    let whole = (scaled / divisor) as i64;
    let marked = whole | i64::from(u128::from(whole as u64) * divisor != scaled);
    marked as f64 * f64::from_bits(u64::from(1023 - shift) << 52)
}
