//! Smallblock's standard library: a module for each global, each a set of static tables and plain functions.

#![forbid(unsafe_code)]

mod array;
mod array_buffer;
mod atomics;
mod bigint;
mod boolean;
mod collection;
mod data_view;
mod date;
mod disposable;
mod error;
mod eval;
mod function;
mod generator;
mod global;
mod grouping;
mod index;
mod iterator;
mod json;
mod math;
mod number;
mod object;
pub mod primitive;
mod promise;
mod proxy;
pub mod receiver;
mod reflect;
mod regexp;
mod sorting;
mod string;
mod symbol;
mod typed_array;
mod uri;
mod weak;

pub use collection::iteration::copy_collection_iterator;
pub use function::function_text;
pub use regexp::regexp_literal;
use smallblock_vm::Intrinsic;
use smallblock_vm::library::{Definition, Library};
pub use weak::clean_up_weak_references;

/// What `Intl` shares with `String`.
pub mod text {
    pub use crate::string::case::{convert_case, map_well_formed};
    pub use crate::string::this_string;
    pub use crate::string::unicode::collate;
}

/// What `Intl` and the public API share with `Date`.
pub mod time {
    pub use crate::date::calendar::clip;
    pub use crate::date::zone::{local_rules, timestamp};
    pub use crate::date::{now, this_date};
}

pub static LIBRARY: Library = Library {
    definition,
    additions: |_| &[],
    has_intl: false,
    validate_regexp: smallblock_regexp::validate,
    compile_regexp: regexp::compile_literal,
    new_regexp: regexp::instantiate_literal,
    new_derived_array: array::callbacks::new_derived_array,
    bound_function: &function::BOUND,
    parse_json: json::parse::parse::<false>,
};

fn definition(intrinsic: Intrinsic) -> &'static Definition {
    match intrinsic {
        // Objects, functions and collections.
        Intrinsic::Object => &object::CONSTRUCTOR,
        Intrinsic::ObjectPrototype => &object::PROTOTYPE,
        Intrinsic::Function => &function::CONSTRUCTOR,
        Intrinsic::FunctionPrototype => &function::PROTOTYPE,
        Intrinsic::Array => &array::CONSTRUCTOR,
        Intrinsic::ArrayPrototype => &array::PROTOTYPE,
        Intrinsic::Boolean => &boolean::CONSTRUCTOR,
        Intrinsic::BooleanPrototype => &boolean::PROTOTYPE,
        Intrinsic::Symbol => &symbol::CONSTRUCTOR,
        Intrinsic::SymbolPrototype => &symbol::PROTOTYPE,
        Intrinsic::Map => &collection::map::CONSTRUCTOR,
        Intrinsic::MapPrototype => &collection::map::PROTOTYPE,
        Intrinsic::Set => &collection::set::CONSTRUCTOR,
        Intrinsic::SetPrototype => &collection::set::PROTOTYPE,
        Intrinsic::WeakMap => &collection::map::WEAK_CONSTRUCTOR,
        Intrinsic::WeakMapPrototype => &collection::map::WEAK_PROTOTYPE,
        Intrinsic::WeakSet => &collection::set::WEAK_CONSTRUCTOR,
        Intrinsic::WeakSetPrototype => &collection::set::WEAK_PROTOTYPE,
        Intrinsic::WeakRef => &weak::REFERENCE,
        Intrinsic::WeakRefPrototype => &weak::REFERENCE_PROTOTYPE,
        Intrinsic::FinalizationRegistry => &weak::REGISTRY,
        Intrinsic::FinalizationRegistryPrototype => &weak::REGISTRY_PROTOTYPE,
        Intrinsic::Iterator => &iterator::CONSTRUCTOR,
        Intrinsic::IteratorPrototype => &iterator::PROTOTYPE,
        Intrinsic::Global => &global::GLOBAL,
        Intrinsic::Reflect => &reflect::REFLECT,
        Intrinsic::Proxy => &proxy::CONSTRUCTOR,
        Intrinsic::ArrayIteratorPrototype => &array::ITERATOR_PROTOTYPE,
        Intrinsic::MapIteratorPrototype => &collection::iteration::MAP_ITERATOR_PROTOTYPE,
        Intrinsic::SetIteratorPrototype => &collection::iteration::SET_ITERATOR_PROTOTYPE,
        Intrinsic::IteratorHelperPrototype => &iterator::HELPER_PROTOTYPE,
        Intrinsic::IteratorWrapperPrototype => &iterator::WRAPPER_PROTOTYPE,
        Intrinsic::ArrayValues => &array::VALUES,
        Intrinsic::ArrayToString => &array::TO_STRING,
        Intrinsic::ThrowTypeError => &function::THROW_TYPE_ERROR,
        Intrinsic::MapEntries => &collection::map::ENTRIES,
        Intrinsic::SetValues => &collection::set::VALUES,

        // Text, numbers and dates.
        Intrinsic::String => &string::CONSTRUCTOR,
        Intrinsic::StringPrototype => &string::PROTOTYPE,
        Intrinsic::Number => &number::CONSTRUCTOR,
        Intrinsic::NumberPrototype => &number::PROTOTYPE,
        Intrinsic::BigInt => &bigint::CONSTRUCTOR,
        Intrinsic::BigIntPrototype => &bigint::PROTOTYPE,
        Intrinsic::Date => &date::CONSTRUCTOR,
        Intrinsic::DatePrototype => &date::PROTOTYPE,
        Intrinsic::RegExp => &regexp::CONSTRUCTOR,
        Intrinsic::RegExpPrototype => &regexp::PROTOTYPE,
        Intrinsic::Math => &math::MATH,
        Intrinsic::Json => &json::JSON,
        Intrinsic::StringIteratorPrototype => &string::ITERATOR_PROTOTYPE,
        Intrinsic::RegExpStringIteratorPrototype => &regexp::ITERATOR_PROTOTYPE,
        Intrinsic::ParseInt => &number::PARSE_INT,
        Intrinsic::ParseFloat => &number::PARSE_FLOAT,
        Intrinsic::StringTrimStart => &string::TRIM_START,
        Intrinsic::StringTrimEnd => &string::TRIM_END,
        Intrinsic::DateToUtcString => &date::TO_UTC_STRING,

        // Errors, control flow and binary data.
        Intrinsic::Error => &error::CONSTRUCTOR,
        Intrinsic::ErrorPrototype => &error::PROTOTYPE,
        Intrinsic::EvalError => &error::EVAL.constructor,
        Intrinsic::EvalErrorPrototype => &error::EVAL.prototype,
        Intrinsic::RangeError => &error::RANGE.constructor,
        Intrinsic::RangeErrorPrototype => &error::RANGE.prototype,
        Intrinsic::ReferenceError => &error::REFERENCE.constructor,
        Intrinsic::ReferenceErrorPrototype => &error::REFERENCE.prototype,
        Intrinsic::SyntaxError => &error::SYNTAX.constructor,
        Intrinsic::SyntaxErrorPrototype => &error::SYNTAX.prototype,
        Intrinsic::TypeError => &error::TYPE.constructor,
        Intrinsic::TypeErrorPrototype => &error::TYPE.prototype,
        Intrinsic::UriError => &error::URI.constructor,
        Intrinsic::UriErrorPrototype => &error::URI.prototype,
        Intrinsic::AggregateError => &error::AGGREGATE.constructor,
        Intrinsic::AggregateErrorPrototype => &error::AGGREGATE.prototype,
        Intrinsic::SuppressedError => &error::SUPPRESSED.constructor,
        Intrinsic::SuppressedErrorPrototype => &error::SUPPRESSED.prototype,
        Intrinsic::Promise => &promise::CONSTRUCTOR,
        Intrinsic::PromisePrototype => &promise::PROTOTYPE,
        Intrinsic::GeneratorFunction => &generator::FUNCTION,
        Intrinsic::GeneratorFunctionPrototype => &generator::FUNCTION_PROTOTYPE,
        Intrinsic::AsyncFunction => &generator::ASYNC_FUNCTION,
        Intrinsic::AsyncFunctionPrototype => &generator::ASYNC_FUNCTION_PROTOTYPE,
        Intrinsic::AsyncGeneratorFunction => &generator::ASYNC_GENERATOR_FUNCTION,
        Intrinsic::AsyncGeneratorFunctionPrototype => &generator::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
        Intrinsic::DisposableStack => &disposable::STACK.constructor,
        Intrinsic::DisposableStackPrototype => &disposable::STACK.prototype,
        Intrinsic::AsyncDisposableStack => &disposable::ASYNC_STACK.constructor,
        Intrinsic::AsyncDisposableStackPrototype => &disposable::ASYNC_STACK.prototype,
        Intrinsic::ArrayBuffer => &array_buffer::CONSTRUCTOR,
        Intrinsic::ArrayBufferPrototype => &array_buffer::PROTOTYPE,
        Intrinsic::SharedArrayBuffer => &array_buffer::SHARED_CONSTRUCTOR,
        Intrinsic::SharedArrayBufferPrototype => &array_buffer::SHARED_PROTOTYPE,
        Intrinsic::DataView => &data_view::CONSTRUCTOR,
        Intrinsic::DataViewPrototype => &data_view::PROTOTYPE,
        Intrinsic::TypedArray => &typed_array::CONSTRUCTOR,
        Intrinsic::TypedArrayPrototype => &typed_array::PROTOTYPE,
        Intrinsic::Int8Array => &typed_array::INT8.constructor,
        Intrinsic::Int8ArrayPrototype => &typed_array::INT8.prototype,
        Intrinsic::Uint8Array => &typed_array::UINT8.constructor,
        Intrinsic::Uint8ArrayPrototype => &typed_array::UINT8.prototype,
        Intrinsic::Uint8ClampedArray => &typed_array::UINT8_CLAMPED.constructor,
        Intrinsic::Uint8ClampedArrayPrototype => &typed_array::UINT8_CLAMPED.prototype,
        Intrinsic::Int16Array => &typed_array::INT16.constructor,
        Intrinsic::Int16ArrayPrototype => &typed_array::INT16.prototype,
        Intrinsic::Uint16Array => &typed_array::UINT16.constructor,
        Intrinsic::Uint16ArrayPrototype => &typed_array::UINT16.prototype,
        Intrinsic::Int32Array => &typed_array::INT32.constructor,
        Intrinsic::Int32ArrayPrototype => &typed_array::INT32.prototype,
        Intrinsic::Uint32Array => &typed_array::UINT32.constructor,
        Intrinsic::Uint32ArrayPrototype => &typed_array::UINT32.prototype,
        Intrinsic::Float32Array => &typed_array::FLOAT32.constructor,
        Intrinsic::Float32ArrayPrototype => &typed_array::FLOAT32.prototype,
        Intrinsic::Float64Array => &typed_array::FLOAT64.constructor,
        Intrinsic::Float64ArrayPrototype => &typed_array::FLOAT64.prototype,
        Intrinsic::Float16Array => &typed_array::FLOAT16.constructor,
        Intrinsic::Float16ArrayPrototype => &typed_array::FLOAT16.prototype,
        Intrinsic::BigInt64Array => &typed_array::BIG_INT64.constructor,
        Intrinsic::BigInt64ArrayPrototype => &typed_array::BIG_INT64.prototype,
        Intrinsic::BigUint64Array => &typed_array::BIG_UINT64.constructor,
        Intrinsic::BigUint64ArrayPrototype => &typed_array::BIG_UINT64.prototype,
        Intrinsic::Atomics => &atomics::OBJECT,
        Intrinsic::GeneratorPrototype => &generator::PROTOTYPE,
        Intrinsic::AsyncGeneratorPrototype => &generator::ASYNC_GENERATOR_PROTOTYPE,
        Intrinsic::AsyncIteratorPrototype => &generator::ASYNC_ITERATOR_PROTOTYPE,
        Intrinsic::AsyncFromSyncIteratorPrototype => &generator::ASYNC_FROM_SYNC_PROTOTYPE,
        Intrinsic::CallSitePrototype => &error::CALL_SITE_PROTOTYPE,
        Intrinsic::Eval => &eval::FUNCTION,
        Intrinsic::TypedArrayValues => &typed_array::VALUES,
        Intrinsic::DisposableStackDispose => &disposable::STACK.dispose,
        Intrinsic::AsyncDisposableStackDispose => &disposable::ASYNC_STACK.dispose,
        Intrinsic::ErrorStackGetter => &error::STACK_GETTER,
        Intrinsic::ErrorStackSetter => &error::STACK_SETTER,
    }
}
