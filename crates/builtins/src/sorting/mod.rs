//! The sorting algorithms that arrays and typed arrays use.

pub mod difference;
pub mod keys;
pub mod merge;
pub mod strings;
