//! Smallblock, a JavaScript engine.
//!
//! ```
//! let context = smallblock::Context::new();
//! assert_eq!(context.eval::<i32>("1 + 1")?, 2);
//! # Ok::<(), smallblock::Error>(())
//! ```
//!
//! An [`Isolate`] is a heap. A [`Context`] is a global object in one. [`Context::scope`] opens a [`HandleScope`], in which
//! [`Local`] handles refer to values; a [`Global`] outlasts it.

mod buffer;
#[cfg(feature = "macros")]
mod class;
mod context;
mod convert;
mod embedder;
mod error;
mod error_object;
mod external;
mod function;
mod isolate;
mod local;
mod module;
mod object;
mod property;
pub mod raw;
mod reflection;
mod roots;
mod scope;
mod script;
#[cfg(feature = "serde")]
mod serialization;
mod tasks;
mod test262;
mod value;
mod view;
mod watchdog;

pub use buffer::{ArrayBuffer, ArrayBufferView, Uint8Array};
#[cfg(feature = "macros")]
#[doc(hidden)]
pub use class::generated;
#[cfg(feature = "macros")]
pub use class::{Class, Instance, Traced, Tracer};
pub use context::{Context, GlobalTemplate};
pub use convert::{FromJs, IntoArguments, IntoJs};
pub use error::{Error, Exception, Result};
pub use error_object::{ErrorClass, ErrorObject};
pub use external::External;
pub use function::{Arguments, Function, HostFunction};
pub use isolate::{Isolate, Statistics, TerminateHandle};
pub use local::{Local, ValueType};
pub use module::{AsyncLoader, ContextLoader, Module, ModuleContent};
pub use object::{Array, Date, Object, Promise, Proxy};
pub use property::{PrivateKey, PropertyContent, PropertyDescriptor};
pub use roots::{Global, Weak};
pub use scope::{EscapableHandleScope, HandleScope};
pub use script::Script;
#[cfg(feature = "serde")]
pub use serialization::{Serde, from_value, to_value};
/// Makes a type a [`Class`] whose members are the functions of this `impl` block, with their names in camel case.
///
/// A function with `&self` or `&mut self` is a method, and any other is static. Its parameters are [`FromJs`] or [`Local`],
/// and it may also take `&mut HandleScope` and [`Arguments`]. Its result is [`IntoJs`], as the type itself becomes.
///
/// | Attribute | Meaning |
/// | --- | --- |
/// | `#[js(constructor)]` | What `new` calls. It returns `Self` or a `Result` of it. |
/// | `#[js(get)]`, `#[js(set)]` | An accessor. A setter's name loses its `set_`. |
/// | `#[js(name = "...")]` | The name that scripts use. `#[class(name = "...")]` is the same for the class. |
/// | `#[js(trace)]` | Shows the data's [`Traced`] values to a [`Tracer`]. |
/// | `#[js(skip)]` | Not for scripts. |
///
/// ```
/// struct Circle { radius: f64 }
///
/// #[smallblock::class]
/// impl Circle {
///     #[js(constructor)]
///     fn new(radius: f64) -> Self { Self { radius } }
///
///     #[js(get)]
///     fn diameter(&self) -> f64 { self.radius * 2.0 }
///
///     fn scale_by(&mut self, factor: f64) { self.radius *= factor }
/// }
/// let context = smallblock::Context::new();
/// context.set_class::<Circle>()?;
/// assert_eq!(context.eval::<f64>("const circle = new Circle(2); circle.scaleBy(3); circle.diameter")?, 12.0);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[cfg(feature = "macros")]
pub use smallblock_macros::class;
pub use smallblock_vm::error::Location;
pub use smallblock_vm::module::Loader;
pub use smallblock_vm::tiers::Tier;
pub use smallblock_vm::{Counters, Options, Trace};
pub use tasks::AsyncHostFunction;
pub use value::{BigInt, Boolean, Number, String, Symbol, Type, Units, Value};
pub use view::{AnyBuffer, AnyView, DataView, ElementType, SharedArrayBuffer, TypedArray};
