//! How plain data is spelled in a block. Integers take as few bytes as they can, and any damage reads as `None`.

use std::ops::Range;

use smallblock_syntax::ast::Span;
use smallblock_syntax::scope::{ScopeKind, VariableKind};
use smallblock_syntax::{self as syntax, Context, FunctionFlags};

use super::{BlockId, StoredLink};
use crate::generator::{Role, Slot};
use crate::{Constant, Export, FunctionKind, Handler, Import, JumpTable, ModuleRequest, Offset, Positions, Text};

pub(super) trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(input: &mut Input<'_>) -> Option<Self>;
}

/// What is left of a block.
pub(super) struct Input<'a> {
    rest: &'a [u8],
    open_lists: u8,
}

impl<'a> Input<'a> {
    /// More than any sound block has. A constant can hold constants, so without a bound the stack could overflow.
    const MAX_OPEN_LISTS: u8 = 8;

    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest, open_lists: 0 }
    }

    #[inline]
    pub fn get<T: Wire>(&mut self) -> Option<T> {
        T::read(self)
    }

    /// What `write_bytes` wrote.
    #[inline]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.get::<u32>()?;
        self.rest.split_off(..length as usize)
    }

    /// What `write_units` wrote.
    pub fn units(&mut self) -> Option<Box<[u16]>> {
        Some(self.bytes()?.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect())
    }

    /// What `write_list` wrote.
    #[inline]
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Box<[T]>> {
        let count = self.get::<u32>().map(|count| count as usize).filter(|&count| count <= self.rest.len())?;
        self.open_lists = Some(self.open_lists + 1).filter(|&open| open <= Self::MAX_OPEN_LISTS)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(read(self)?);
        }
        self.open_lists -= 1;
        Some(items.into())
    }
}

pub(super) fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    (bytes.len() as u32).write(out);
    out.extend_from_slice(bytes);
}

pub(super) fn write_units(out: &mut Vec<u8>, units: &[u16]) {
    (size_of_val(units) as u32).write(out);
    out.extend(units.iter().flat_map(|unit| unit.to_le_bytes()));
}

pub(super) fn write_list<I: ExactSizeIterator>(
    out: &mut Vec<u8>,
    items: I,
    mut write: impl FnMut(I::Item, &mut Vec<u8>),
) {
    (items.len() as u32).write(out);
    items.for_each(|item| write(item, out));
}

impl Wire for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline]
    fn read(input: &mut Input<'_>) -> Option<Self> {
        input.rest.split_off_first().copied()
    }
}

/// Seven bits to a byte, lowest first.
impl Wire for u32 {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn read(input: &mut Input<'_>) -> Option<Self> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte: u8 = input.get()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }
}

impl Wire for f64 {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }

    fn read(input: &mut Input<'_>) -> Option<Self> {
        let number = Self::from_le_bytes(input.rest.split_off(..8)?.try_into().ok()?);
        Some(if number.is_nan() { Self::NAN } else { number })
    }
}

impl Wire for Box<str> {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(out, self.as_bytes());
    }

    fn read(input: &mut Input<'_>) -> Option<Self> {
        str::from_utf8(input.bytes()?).ok().map(Self::from)
    }
}

impl Wire for Text {
    fn write(&self, out: &mut Vec<u8>) {
        matches!(self, Self::Utf16(_)).write(out);
        match self {
            Self::Latin1(bytes) => write_bytes(out, bytes),
            Self::Utf16(units) => write_units(out, units),
        }
    }

    #[inline]
    fn read(input: &mut Input<'_>) -> Option<Self> {
        Some(if input.get()? { Self::Utf16(input.units()?) } else { Self::Latin1(input.bytes()?.into()) })
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    #[inline]
    fn read(input: &mut Input<'_>) -> Option<Self> {
        if input.get()? { input.get().map(Some) } else { Some(None) }
    }
}

impl<T: Wire> Wire for Box<[T]> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(out, self.iter(), T::write);
    }

    fn read(input: &mut Input<'_>) -> Option<Self> {
        input.list(T::read)
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    #[inline]
    fn read(input: &mut Input<'_>) -> Option<Self> {
        Some((input.get()?, input.get()?))
    }
}

/// Each offset and position is written as its distance from the last.
impl Wire for Positions {
    fn write(&self, out: &mut Vec<u8>) {
        let mut last = Steps::default();
        write_list(out, self.runs.iter(), |&(offset, position), out| last.write(offset, position, out));
        let mut last = Steps::default();
        write_list(out, self.subjects.iter(), |(offset, range), out| {
            last.write(*offset, range.start, out);
            (range.end - range.start).write(out);
        });
    }

    fn read(input: &mut Input<'_>) -> Option<Self> {
        let mut last = Steps::default();
        let runs = input.list(|input| last.read(input))?;
        let mut last = Steps::default();
        let subjects = input.list(|input| {
            let (offset, start) = last.read(input)?;
            Some((offset, start..start.checked_add(input.get()?)?))
        })?;
        Some(Self { runs, subjects })
    }
}

#[derive(Default)]
struct Steps {
    offset: u32,
    position: u32,
}

impl Steps {
    fn write(&mut self, Offset(offset): Offset, position: u32, out: &mut Vec<u8>) {
        (offset.wrapping_sub(self.offset), position.wrapping_sub(self.position) as i32).write(out);
        *self = Self { offset, position };
    }

    #[inline]
    fn read(&mut self, input: &mut Input<'_>) -> Option<(Offset, u32)> {
        self.offset = self.offset.wrapping_add(input.get()?);
        self.position = self.position.wrapping_add_signed(input.get()?);
        Some((Offset(self.offset), self.position))
    }
}

/// A type that is written as another.
macro_rules! written_as {
    ($($type:ty: |$value:ident| $to:expr, |$other:ident: $as:ty| $from:expr;)*) => {$(
        impl Wire for $type {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let $value = self;
                <$as>::write(&$to, out);
            }

            #[inline]
            fn read(input: &mut Input<'_>) -> Option<Self> {
                let $other: $as = input.get()?;
                $from
            }
        }
    )*};
}

written_as! {
    bool: |it| u8::from(*it), |byte: u8| Some(byte != 0);
    u16: |it| u32::from(*it), |wide: u32| wide.try_into().ok();
    i32: |it| (it << 1 ^ it >> 31) as u32, |zigzag: u32| Some((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32));
    Offset: |it| it.0, |number: u32| Some(Offset(number));
    BlockId: |it| it.0, |number: u32| Some(BlockId(number));
    Context: |it| it.bits(), |bits: u16| Context::from_bits(bits);
    FunctionFlags: |it| it.bits(), |bits: u8| FunctionFlags::from_bits(bits);
    Range<u32>: |it| (it.start, it.end - it.start), |pair: (u32, u32)| Some(pair.0..pair.0.checked_add(pair.1)?);
    Span: |it| (it.start..it.end), |range: Range<u32>| Some(Span { start: range.start, end: range.end });
}

/// A struct is its fields in order.
macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(input: &mut Input<'_>) -> Option<Self> {
                Some(Self { $($field: input.get()?),* })
            }
        }
    )*};
}

structs! {
    Handler { start, end, target }
    JumpTable { low, targets }
    ModuleRequest { specifier, attributes, is_source }
    Import { request, name }
    Slot { index, kind, initialized_at, is_settled }
    StoredLink { layout, created_at }
}

/// An enum is the variant's number, then its fields.
macro_rules! enums {
    ($($type:path { $($variant:ident $(($single:ident))? $({ $($field:ident),* })?),* })*) => {$(
        const _: () = {
            enum Tag { $($variant),* }

            impl Wire for $type {
                fn write(&self, out: &mut Vec<u8>) {
                    match self {$(
                        Self::$variant $(($single))? $({ $($field),* })? => {
                            out.push(Tag::$variant as u8);
                            $($single.write(out);)?
                            $($($field.write(out);)*)?
                        }
                    )*}
                }

                #[inline]
                fn read(input: &mut Input<'_>) -> Option<Self> {
                    match input.get::<u8>()? {
                        $(tag if tag == Tag::$variant as u8 => {
                            $(let $single = input.get()?;)?
                            Some(Self::$variant $(($single))? $({ $($field: input.get()?),* })?)
                        })*
                        _ => None,
                    }
                }
            }
        };
    )*};
}

enums! {
    Constant {
        Undefined, Null, Hole, Boolean(value), Number(value), String(text), BigInt { digits, radix }, Array(elements),
        Keys(keys), Template { cooked, raw }
    }
    Export { Local { name, slot }, Indirect { name, import }, Star { request } }
    FunctionKind { Script, Eval, Module, Normal, Arrow, Method, BaseConstructor, DerivedConstructor }
    syntax::FunctionKind { Declaration, Expression, Arrow, Method, Getter, Setter, BaseConstructor, DerivedConstructor }
    Role { Scope(kind), Parameters, Cells, Home }
    ScopeKind { Script, Module, Eval, Function, Arrow, Body, Initializer, Block, Switch, Catch, With, Class }
    VariableKind {
        Var, BlockFunctionVar, Function, LexicalFunction, SloppyBlockFunction, Parameter, CatchParameter, Let, Const, Import,
        OwnName, Arguments, Implicit, PrivateField, PrivateMethod { is_static }, PrivateAccessor { is_static, getter, setter }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_cannot_nest_without_end() {
        let mut bytes = Vec::new();
        let array = Constant::Array([Constant::Null].into());
        array.write(&mut bytes);
        assert_eq!(Input::new(&bytes).get(), Some(array));
        let (opening, element) = bytes.split_at(bytes.len() - 1);
        assert_eq!(Input::new(&[&opening.repeat(1_000_000), element].concat()).get::<Constant>(), None);
    }
}
