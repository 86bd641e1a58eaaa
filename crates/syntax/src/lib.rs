//! JavaScript source to syntax trees, with every early error and with scope analysis.
//!
//! Source is WTF-8 and positions are byte offsets. The first parse of a source checks all of it but keeps a tree
//! only for the top level. Every other function leaves a [`FunctionRecord`], from which [`parse_function`] builds
//! that one function's tree later, stepping over its inner functions by their records.

#![forbid(unsafe_code)]

pub mod ast;
mod error;
pub mod estree;
mod limits;
mod names;
mod parser;
mod record;
mod scanner;
pub mod scope;
mod scope_builder;
mod token;
pub mod wtf8;

pub use bumpalo::Bump as Arena;
pub use error::{Error, ErrorKind};
pub use limits::{Limits, StackLimit, Supervisor, Unsupervised};
pub use names::{Name, Names};
pub use parser::{Goal, Options, Parsed, Progress, RegExpValidator, parse_function, parse_in_full, parse_program};
pub use record::{Context, FunctionFlags, FunctionKind, FunctionRecord};
