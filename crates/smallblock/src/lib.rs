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
//!
//! An isolate may move between threads, and runs on one at a time. To run scripts that you did not write, set
//! [`Isolate::set_time_limit`] and [`Options::heap_limit`].
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `jit` (default) | Machine code for warm functions and patterns |
//! | `macros` | Rust structs as classes, with the `class` attribute |
//! | `serde` | `Serde`, `to_value` and `from_value` |
//! | `intl`, `temporal` | `Intl` and `Temporal` |

#![deny(unsafe_code)]

mod buffer;
#[cfg(feature = "macros")]
mod class;
mod code;
mod context;
mod convert;
pub mod debug;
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
mod streaming;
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
pub use code::{Code, CodeCache};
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
/// Part of an isolate's [`Statistics`].
///
/// ```
/// let context = smallblock::Context::new();
/// context.eval::<()>("function used() {} function unused() {} used();")?;
/// let counters: smallblock::Counters = context.isolate().statistics().pipeline;
/// assert_eq!(counters.functions_linked, 2, "the script and `used`");
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::Counters;
/// How an isolate is set up.
///
/// ```
/// use smallblock::{Isolate, Options};
///
/// let options = Options { heap_limit: 64 << 20, compiles_in_background: false, ..Options::default() };
/// assert_eq!(Isolate::with_options(options).new_context().eval::<i32>("1 + 1")?, 2);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::Options;
/// For [`Options::disabled_passes`].
///
/// ```
/// use smallblock::{Isolate, Options, Passes};
///
/// let isolate = Isolate::with_options(Options { disabled_passes: Passes::INLINING, ..Options::default() });
/// assert_eq!(isolate.new_context().eval::<i32>("1 + 1")?, 2);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::Passes;
/// For [`Options::trace`].
///
/// ```
/// use smallblock::{Isolate, Options, Trace};
///
/// let options = Options { trace: Trace { tiers: true, ..Trace::default() }, ..Options::default() };
/// Isolate::with_options(options).new_context().eval::<()>("for (let i = 0; i < 1e4; i++);")?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::Trace;
/// Where an [`Exception`] came from.
///
/// ```
/// let Err(smallblock::Error::Exception(thrown)) = smallblock::Context::new().eval::<()>("1;\n1 +* 2") else { panic!() };
/// let smallblock::Location { line, column, source_line, .. } = thrown.location.unwrap();
/// assert_eq!((line, column, &*source_line), (2, 4, "1 +* 2"));
/// ```
pub use smallblock_vm::error::Location;
/// For [`Isolate::set_loader`].
///
/// ```
/// struct Echo;
///
/// impl smallblock::Loader for Echo {
///     fn resolve(&mut self, specifier: &str, _referrer: &str) -> Result<String, String> {
///         Ok(specifier.to_owned())
///     }
///
///     fn read(&mut self, name: &str) -> Result<String, String> {
///         Ok(format!("globalThis.loaded = {name:?};"))
///     }
/// }
/// let context = smallblock::Context::new();
/// context.isolate().set_loader(Echo);
/// context.eval::<()>("import('hello')")?;
/// assert_eq!(context.get::<String>("loaded")?, "hello");
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::module::Loader;
/// For [`Options::max_tier`].
///
/// ```
/// use smallblock::{Isolate, Options, Tier};
///
/// let isolate = Isolate::with_options(Options { max_tier: Tier::Interpreter, ..Options::default() });
/// isolate.new_context().eval::<()>("for (let i = 0; i < 1e4; i++);")?;
/// assert_eq!(isolate.statistics().pipeline.baseline_compilations, 0);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub use smallblock_vm::tiers::Tier;
pub use streaming::Streaming;
pub use tasks::AsyncHostFunction;
pub use value::{BigInt, Boolean, Number, String, Symbol, Type, Units, Value};
pub use view::{AnyBuffer, AnyView, DataView, ElementType, SharedArrayBuffer, TypedArray};
