//! Unicode property escapes. Looking up a name is cheap; the set is built only when a pattern is compiled.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};

use crate::charset::{CharSet, MAX_CODE_POINT};

/// Every recommended emoji, separated by spaces.
const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

#[derive(Clone, Copy)]
pub enum Property {
    UpTo(u32),
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// One kind of emoji, or all of them.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmojiKind {
    Basic,
    Keycap,
    Flag,
    Modifier,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(emoji: &[u32]) -> EmojiKind {
        match emoji {
            _ if emoji.contains(&0x200D) => EmojiKind::Joined,
            [.., 0x20E3] => EmojiKind::Keycap,
            [.., 0xE007F] => EmojiKind::Tag,
            [_, 0x1F1E6..=0x1F1FF] => EmojiKind::Flag,
            [_, 0x1F3FB..=0x1F3FF] => EmojiKind::Modifier,
            _ => EmojiKind::Basic,
        }
    }
}

impl Property {
    /// Looks up the text between the braces of `\p{...}`.
    pub fn named(text: &str) -> Option<Property> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category);
        // ICU also knows ISO 15924 codes that no character has, and those are not Unicode property values.
        let script = |name| {
            let script = PropertyParser::<Script>::new().get_strict(name)?;
            CodePointMapData::<Script>::new().iter_ranges_for_value(script).next().map(|_| script)
        };
        match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => return category(value),
            Some(("Script" | "sc", value)) => return script(value).map(Property::Script),
            Some(("Script_Extensions" | "scx", value)) => return script(value).map(Property::ScriptExtensions),
            _ => {}
        }
        Some(match text {
            "Any" => Property::UpTo(MAX_CODE_POINT),
            "ASCII" => Property::UpTo(0x7F),
            "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement()),
            "space" => return Property::named("White_Space"),
            "RGI_Emoji" => Property::Emoji(None),
            "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
            "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
            "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
            "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
            "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
            "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Joined)),
            _ => category(text).or_else(|| CodePointSetData::new_for_ecma262(text.as_bytes()).map(Property::Binary))?,
        })
    }

    pub fn has_strings(self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    /// The members that are one code point long.
    pub fn characters(self) -> CharSet {
        match self {
            Property::UpTo(last) => CharSet::range(0, last),
            Property::Binary(set) => set.iter_ranges().collect(),
            Property::Category(group) => {
                // Walking ICU's trie takes far longer than the rest of a compilation, so it is done once.
                static RANGES: OnceLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = OnceLock::new();
                let all = RANGES.get_or_init(|| {
                    CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|it| (it.range, it.value)).collect()
                });
                all.iter().filter(|entry| group.contains(entry.1)).map(|entry| entry.0.clone()).collect()
            }
            Property::Script(script) => CodePointMapData::<Script>::new().iter_ranges_for_value(script).collect(),
            Property::ScriptExtensions(script) => {
                ScriptWithExtensions::new().get_script_extensions_ranges(script).collect()
            }
            Property::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                basic.to_code_point_inversion_list_string_list().code_points().iter_ranges().collect()
            }
            Property::Emoji(_) => CharSet::default(),
        }
    }

    /// The members that are longer.
    pub fn strings(self) -> Vec<Vec<u32>> {
        let Property::Emoji(kind) = self else { return Vec::new() };
        let all = EMOJI.split(' ').map(|emoji| emoji.chars().map(u32::from).collect::<Vec<_>>());
        all.filter(|emoji| emoji.len() > 1 && kind.is_none_or(|kind| kind == EmojiKind::of(emoji))).collect()
    }
}
