//! Smallblock's virtual machine: values, strings, shapes, objects, inline caches, frames and the interpreter.
//!
//! It knows nothing of the standard library or the compilers, and reaches them through [`library::Library`] and
//! [`tiers::Tiers`]. Read `cell` first for the rules that keep values alive.

#![deny(unsafe_code)]

pub mod arguments;
pub mod bigint;
pub mod cache;
pub mod cell;
pub mod convert;
pub mod coroutine;
pub mod debugger;
pub mod error;
pub mod feedback;
pub mod frame;
pub mod function;
pub mod gc;
pub mod generator;
pub mod interpreter;
pub mod iterator;
pub mod journal;
pub mod key;
pub mod library;
pub mod module;
pub mod number;
pub mod object;
pub mod operators;
pub mod profiler;
pub mod promise;
pub mod proxy;
pub mod realm;
pub mod record;
pub mod script;
pub mod shape;
pub mod string;
pub mod supplied;
pub mod table;
pub mod tiers;
pub mod typed_array;
pub mod value;
mod vm;
pub mod wrapper;

pub use cell::Kind;
pub use function::{Call, Function};
pub use key::{PropertyKey, Symbol, symbols};
pub use object::{Array, Attributes, Descriptor, List, Object, Property};
pub use realm::{Intrinsic, Realm};
pub use record::Record;
pub use shape::ShapeId;
pub use string::{Chars, JsString, StringBuilder, names};
pub use value::{Value, Variant};
pub use vm::{Completion, Counters, Options, Passes, Termination, Throw, Trace, Vm};
