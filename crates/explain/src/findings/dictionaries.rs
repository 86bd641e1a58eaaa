//! Objects that have become hash tables.

use smallblock::debug::journal::{Dictionary, DictionaryCause};

use super::{Draft, Kind};
use crate::Sources;
use crate::words::{count, shortened};

/// One table, made once, costs little. Making many is slow, and so is every access to them.
const HEAVIEST: u64 = 40;

pub fn find(sources: &Sources) -> Vec<Draft> {
    sources.journal.dictionaries.iter().map(|dictionary| draft(sources, dictionary)).collect()
}

fn draft(sources: &Sources, dictionary: &Dictionary) -> Draft {
    let key = shortened(&dictionary.key, 24);
    let (cause, advice) = match dictionary.cause {
        DictionaryCause::Deleted => {
            (format!("deleting `{key}`"), "Assign `undefined` instead of deleting, or use a `Map` if keys come and go.")
        }
        DictionaryCause::Grown => {
            (format!("adding `{key}` to so many other keys"), "Use a `Map` for keys that are data.")
        }
        DictionaryCause::Reconfigured => (
            format!("changing the attributes of `{key}`"),
            "Give the property its final attributes when it is first defined.",
        ),
        DictionaryCause::Sparse => (
            format!("storing at index {key}, far past the others or with special attributes"),
            "Fill the array from index 0 upward by assignment, or use a `Map` for scattered numbers.",
        ),
    };
    let (expression, objects) = (sources.expression(dictionary.site, true), count(dictionary.count, "object"));
    Draft {
        kind: Kind::Dictionary,
        sites: vec![dictionary.site],
        weight: dictionary.count.min(HEAVIEST) as usize,
        message: format!("{expression} put {objects} in dictionary mode, by {cause}"),
        shapes: vec![dictionary.shape],
        advice: advice.into(),
    }
}
