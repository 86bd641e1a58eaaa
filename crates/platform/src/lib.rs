//! What the engine needs from the operating system and the CPU: pages, native stacks, priorities, and a look at another thread.

pub mod memory;
pub mod priority;
pub mod stack;
pub mod suspension;
