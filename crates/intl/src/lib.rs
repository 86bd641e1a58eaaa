//! The parts of Smallblock's standard library that need locale data, each behind a cargo feature.

#![forbid(unsafe_code)]

#[cfg(any(feature = "intl", feature = "temporal"))]
mod definition;
#[cfg(feature = "intl")]
mod intl;
#[cfg(feature = "temporal")]
mod temporal;

use smallblock_vm::Intrinsic;
use smallblock_vm::library::Declaration;

/// For `Library::additions`.
pub fn additions(intrinsic: Intrinsic) -> &'static [&'static [Declaration]] {
    match intrinsic {
        Intrinsic::Global => GLOBAL,
        Intrinsic::DatePrototype => &[
            #[cfg(feature = "intl")]
            intl::DATE_METHODS,
            #[cfg(feature = "temporal")]
            temporal::DATE_METHODS,
        ],
        #[cfg(feature = "intl")]
        Intrinsic::StringPrototype => &[intl::STRING_METHODS],
        #[cfg(feature = "intl")]
        Intrinsic::NumberPrototype => &[intl::NUMBER_METHODS],
        #[cfg(feature = "intl")]
        Intrinsic::BigIntPrototype => &[intl::BIGINT_METHODS],
        _ => &[],
    }
}

static GLOBAL: &[&[Declaration]] = &[
    #[cfg(feature = "intl")]
    &[smallblock_vm::supplied::link("Intl", &intl::NAMESPACE)],
    #[cfg(feature = "temporal")]
    &[smallblock_vm::supplied::link("Temporal", &temporal::NAMESPACE)],
];
