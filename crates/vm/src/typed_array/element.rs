//! The types of a typed array's elements, and how values convert to and from their bits.

use crate::bigint::BigInt;
use crate::cell::Kind;
use crate::{Completion, Intrinsic, Value, Vm, number};

macro_rules! elements {
    ($($name:ident: $size:literal, $array:ident, $prototype:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Element { $($name),* }

        impl Element {
            /// The elements of a `DataView` are bytes.
            #[inline(always)]
            pub fn of(kind: Kind) -> Self {
                match kind { $(Kind::$array => Self::$name,)* _ => Self::Uint8 }
            }

            #[inline(always)]
            pub const fn size(self) -> usize {
                match self { $(Self::$name => $size),* }
            }

            pub const fn kind(self) -> Kind {
                match self { $(Self::$name => Kind::$array),* }
            }

            /// The name of the array's class.
            pub const fn class_name(self) -> &'static str {
                match self { $(Self::$name => stringify!($array)),* }
            }

            pub const fn constructor(self) -> Intrinsic {
                match self { $(Self::$name => Intrinsic::$array),* }
            }

            pub const fn prototype(self) -> Intrinsic {
                match self { $(Self::$name => Intrinsic::$prototype),* }
            }
        }
    };
}

elements! {
    Int8: 1, Int8Array, Int8ArrayPrototype;
    Uint8: 1, Uint8Array, Uint8ArrayPrototype;
    Uint8Clamped: 1, Uint8ClampedArray, Uint8ClampedArrayPrototype;
    Int16: 2, Int16Array, Int16ArrayPrototype;
    Uint16: 2, Uint16Array, Uint16ArrayPrototype;
    Int32: 4, Int32Array, Int32ArrayPrototype;
    Uint32: 4, Uint32Array, Uint32ArrayPrototype;
    Float32: 4, Float32Array, Float32ArrayPrototype;
    Float64: 8, Float64Array, Float64ArrayPrototype;
    Float16: 2, Float16Array, Float16ArrayPrototype;
    BigInt64: 8, BigInt64Array, BigInt64ArrayPrototype;
    BigUint64: 8, BigUint64Array, BigUint64ArrayPrototype;
}

impl Element {
    #[inline(always)]
    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    /// Ones where an element has bits.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    /// The element's bits, at the low end; what lies above them means nothing.
    #[inline(always)]
    pub fn encode(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        match value.as_int() {
            _ if self.is_bigint() => value.to_bigint(vm).map(BigInt::to_u64_wrapping),
            Some(int) if !self.is_float() && self != Self::Uint8Clamped => Ok(int as u64),
            _ => value.to_number(vm).map(|number| self.encode_number(number)),
        }
    }

    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Self::Float64 => number.to_bits(),
            Self::Float32 => (number as f32).to_bits().into(),
            Self::Float16 => to_half(number).into(),
            Self::Uint8Clamped => (number.round_ties_even() as u8).into(),
            _ => number::to_int32(number) as u64,
        }
    }

    #[inline(always)]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Self::Int8 => Value::int((bits as i8).into()),
            Self::Uint8 | Self::Uint8Clamped => Value::int((bits as u8).into()),
            Self::Int16 => Value::int((bits as i16).into()),
            Self::Uint16 => Value::int((bits as u16).into()),
            Self::Int32 => Value::int(bits as i32),
            Self::Uint32 => (bits as u32).into(),
            Self::Float32 => Value::number(f32::from_bits(bits as u32).into()),
            Self::Float64 => Value::number(f64::from_bits(bits)),
            Self::Float16 => Value::number(from_half(bits as u16)),
            Self::BigInt64 => BigInt::from_i64(vm, bits as i64).into(),
            Self::BigUint64 => BigInt::from_u64(vm, bits).into(),
        }
    }
}

const HALF_SIGN: u16 = 0x8000;
const HALF_INFINITY: u16 = 0x7c00;
const HALF_NAN: u16 = 0x7e00;

/// Rounds once, to nearest even. A carry out of the fraction lands in the exponent, where it belongs.
fn to_half(number: f64) -> u16 {
    if number.is_nan() {
        return HALF_NAN;
    }
    let exponent = ((number.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    let significand = libm::scalbn(number.abs(), 10 - exponent).round_ties_even();
    let magnitude = (f64::from((exponent + 14) << 10) + significand).min(HALF_INFINITY.into());
    magnitude as u16 | if number.is_sign_negative() { HALF_SIGN } else { 0 }
}

fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => libm::scalbn(fraction, -24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => libm::scalbn(fraction + 1024.0, exponent - 25),
    };
    if bits & HALF_SIGN == 0 { magnitude } else { -magnitude }
}
