//! What a locale uses unless it is told otherwise.

use super::negotiation::Requested;
use super::tag::{self, Tag};
use crate::intl::data::Table;
use crate::intl::date_time::calendar;
use crate::intl::options::{Choice, choices};

const WORLD: &str = "001";

choices! {
    pub HourCycle { H11 = "h11", H12 = "h12", H23 = "h23", H24 = "h24" }
}

impl HourCycle {
    /// The symbol for the hour in a pattern.
    pub fn letter(self) -> u8 {
        b"KhHk"[self as usize]
    }

    pub fn from_letter(letter: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|cycle| cycle.letter() == letter)
    }

    pub fn is_twelve_hour(self) -> bool {
        self <= Self::H12
    }
}

/// <https://tc39.es/ecma402/#sec-regionpreference>
pub fn region(tag: &Tag) -> String {
    let of_subdivision = |key| {
        let code = tag.keyword(key)?;
        [code.get(..2), code.get(..3)].into_iter().flatten().find(|it| tag::is_region(it)).map(str::to_ascii_uppercase)
    };
    let named = of_subdivision("rg").or_else(|| tag.base.region.clone()).or_else(|| of_subdivision("sd"));
    named.or_else(|| tag.base.maximized().region).unwrap_or_else(|| WORLD.into())
}

fn by_region(kind: &str, tag: &Tag) -> &'static str {
    let region = region(tag);
    let places = [&format!("{}-{region}", tag.base.language), &region, WORLD];
    places.into_iter().find_map(|place| Table::supplemental().get(&[kind, place])).unwrap_or_default()
}

/// Best first, and never empty.
pub fn calendars(tag: &Tag) -> Vec<&'static str> {
    by_region("calendars", tag).split(' ').filter(|id| calendar::ids().any(|known| known == *id)).collect()
}

/// Best first, with at least one of 12 hours and one of 24.
pub fn hour_cycles(tag: &Tag) -> Vec<HourCycle> {
    by_region("hours", tag).bytes().chain(*b"hH").filter_map(HourCycle::from_letter).collect()
}

pub fn numbering_system(tag: &Tag) -> &'static str {
    Requested::from(tag.clone()).resolve().table().text(&["number/system"])
}
