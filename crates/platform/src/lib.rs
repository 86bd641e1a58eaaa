//! What the engine needs from the operating system and the CPU: pages and native stacks.

pub mod memory;
pub mod stack;
