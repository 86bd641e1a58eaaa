//! The functions of `node_api.h`, which concern the process and its event loop.

mod buffers;
mod callbacks;
pub mod cleanup;
mod process;
pub mod registration;
pub mod threadsafe;
mod work;
