//! Making values, and reading them.

pub mod binary;
mod objects;
mod primitives;
mod strings;
