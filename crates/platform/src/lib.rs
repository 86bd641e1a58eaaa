//! What the engine needs from the operating system and the CPU: pages, native stacks, and a look at another thread.

pub mod memory;
pub mod stack;
pub mod suspension;
