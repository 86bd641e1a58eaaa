//! BigInt values.

use std::cmp::Ordering;

use crate::cell::{Header, Kind};
use crate::operators::Arithmetic;
use crate::string::JsString;
use crate::{Completion, Vm, handle};

/// The header has `ShapeId::BIGINT`. The magnitude follows, least significant first, without leading zeros.
#[repr(C)]
pub struct BigIntCell {
    header: Header,
    length: u32,
    is_negative: bool,
}

handle!(pub BigInt(BigIntCell) if |kind| kind == Kind::BigInt);

impl BigInt {
    /// Empty for zero.
    #[inline]
    pub fn digits(&self) -> &[u64] {
        // SAFETY: `length` digits follow the cell.
        unsafe { std::slice::from_raw_parts(self.0.tail(), self.0.length as usize) }
    }
    pub fn from_literal(_vm: &mut Vm, _digits: &str, _radix: u32) -> Completion<Self> {
        todo!()
    }
    pub fn from_i64(_vm: &mut Vm, _value: i64) -> Self {
        todo!()
    }
    /// StringToBigInt: `None` for bad syntax.
    pub fn parse(_vm: &mut Vm, _text: JsString) -> Completion<Option<Self>> {
        todo!()
    }
    pub fn to_js_string(self, _vm: &mut Vm, _radix: u32) -> Completion<JsString> {
        todo!()
    }
    pub fn apply(_vm: &mut Vm, _operator: Arithmetic, _left: Self, _right: Self) -> Completion<Self> {
        todo!()
    }
    pub fn compare(self, _other: Self) -> Ordering {
        todo!()
    }
    pub fn compare_to_number(self, _other: f64) -> Option<Ordering> {
        todo!()
    }
}
