//! Language tags. ICU4X knows the aliases of languages, but accepts some tags that ECMA-402 rejects and the reverse.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Split;

use icu_locale::{LanguageIdentifier, LocaleCanonicalizer, LocaleExpander};

use crate::intl::data::Table;

fn is_made_of(text: &str, length: RangeInclusive<usize>, test: fn(&u8) -> bool) -> bool {
    length.contains(&text.len()) && text.as_bytes().iter().all(test)
}

pub fn is_letters(text: &str, length: RangeInclusive<usize>) -> bool {
    is_made_of(text, length, u8::is_ascii_alphabetic)
}

fn is_alphanumeric(text: &str, length: RangeInclusive<usize>) -> bool {
    is_made_of(text, length, u8::is_ascii_alphanumeric)
}

pub fn is_language(text: &str) -> bool {
    is_letters(text, 2..=8) && text.len() != 4
}

pub fn is_script(text: &str) -> bool {
    is_letters(text, 4..=4)
}

pub fn is_region(text: &str) -> bool {
    is_letters(text, 2..=2) || is_made_of(text, 3..=3, u8::is_ascii_digit)
}

fn is_variant(text: &str) -> bool {
    is_alphanumeric(text, 5..=8) || (is_alphanumeric(text, 4..=4) && text.as_bytes()[0].is_ascii_digit())
}

pub fn is_keyword_value(text: &str) -> bool {
    text.split('-').all(|subtag| is_alphanumeric(subtag, 3..=8))
}

pub fn title_case(ascii: &str) -> String {
    let mut text = ascii.to_ascii_lowercase();
    text[..1].make_ascii_uppercase();
    text
}

/// Sorted, or `None` if one is malformed or repeated.
pub fn parse_variants(lowercase: &str) -> Option<Vec<String>> {
    let mut variants: Vec<_> = lowercase.split('-').map(String::from).collect();
    variants.sort_unstable();
    (variants.iter().all(|it| is_variant(it)) && variants.is_sorted_by(|a, b| a < b)).then_some(variants)
}

/// The preferred form of a key's value, in which `true` is left out.
pub fn canonical_value(key: &str, value: &str) -> String {
    let value = value.to_ascii_lowercase();
    let has_aliases = !matches!(key, "nu" | "hc" | "co");
    let alias = has_aliases.then(|| Table::supplemental().get(&["alias", key, &value])).flatten();
    Some(alias.map_or(value, String::from)).filter(|value| value != "true").unwrap_or_default()
}

struct Subtags<'a>(Peekable<Split<'a, char>>);

impl<'a> Subtags<'a> {
    fn take(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        self.0.next_if(|subtag| test(subtag))
    }

    /// As many as pass the test, joined.
    fn run(&mut self, test: impl Fn(&str) -> bool) -> Option<String> {
        Some(std::iter::from_fn(|| self.take(&test)).collect::<Vec<_>>().join("-")).filter(|run| !run.is_empty())
    }
}

/// A tag without its extensions.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct BaseName {
    pub language: String,
    pub script: Option<String>,
    pub region: Option<String>,
    pub variants: Vec<String>,
}

impl BaseName {
    fn parse(subtags: &mut Subtags) -> Option<Self> {
        Some(Self {
            language: subtags.take(is_language)?.into(),
            script: subtags.take(is_script).map(title_case),
            region: subtags.take(is_region).map(str::to_ascii_uppercase),
            variants: subtags.run(is_variant).map_or(Some(Vec::new()), |run| parse_variants(&run))?,
        })
    }

    /// `None` for a language of more than three letters, of which ICU4X knows none.
    pub fn to_icu(&self) -> Option<LanguageIdentifier> {
        self.to_string().parse().ok()
    }

    fn transformed(&self, transform: impl FnOnce(&mut LanguageIdentifier)) -> Self {
        let Some(mut id) = self.to_icu() else { return self.clone() };
        transform(&mut id);
        Self {
            language: id.language.to_string(),
            script: id.script.map(|script| script.to_string()),
            region: id.region.map(|region| region.to_string()),
            variants: id.variants.iter().map(ToString::to_string).collect(),
        }
    }

    pub fn canonical(&self) -> Self {
        self.transformed(|id| {
            let mut locale = icu_locale::Locale::from(id.clone());
            LocaleCanonicalizer::new_extended().canonicalize(&mut locale);
            *id = locale.id;
        })
    }

    pub fn maximized(&self) -> Self {
        self.transformed(|id| {
            let expander = LocaleExpander::new_extended();
            expander.maximize(id);
            // ICU4X leaves out CLDR's guess for a tag that gives no hint.
            if id.language.is_unknown() {
                id.language = icu_locale::subtags::language!("en");
                expander.maximize(id);
            }
        })
    }

    pub fn minimized(&self) -> Self {
        self.maximized().transformed(|id| _ = LocaleExpander::new_extended().minimize(id))
    }
}

impl fmt::Display for BaseName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.language)?;
        self.script.iter().chain(&self.region).chain(&self.variants).try_for_each(|subtag| write!(f, "-{subtag}"))
    }
}

/// A tag in canonical form.
#[derive(Clone, Default)]
pub struct Tag {
    pub base: BaseName,
    /// The Unicode extension's attributes and keywords.
    attributes: Option<String>,
    pub keywords: BTreeMap<String, String>,
    extensions: BTreeMap<char, String>,
    private_use: Option<String>,
}

impl Tag {
    /// <https://tc39.es/ecma402/#sec-iswellformedlanguagetag>
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let mut subtags = Subtags(text.split('-').peekable());
        let mut tag = Self { base: BaseName::parse(&mut subtags)?.canonical(), ..Self::default() };
        let mut singletons = Vec::new();
        while let Some(singleton) = subtags.take(|it| is_alphanumeric(it, 1..=1) && !singletons.contains(&it)) {
            singletons.push(singleton);
            match singleton.chars().next()? {
                'x' => tag.private_use = Some(subtags.run(|it| is_alphanumeric(it, 1..=8))?),
                'u' => tag.parse_unicode_extension(&mut subtags)?,
                't' => _ = tag.extensions.insert('t', parse_transform(&mut subtags)?),
                other => _ = tag.extensions.insert(other, subtags.run(|it| is_alphanumeric(it, 2..=8))?),
            }
        }
        subtags.0.next().is_none().then_some(tag)
    }

    fn parse_unicode_extension(&mut self, subtags: &mut Subtags) -> Option<()> {
        self.attributes = subtags.run(is_keyword_value).map(|run| {
            let mut attributes: Vec<_> = run.split('-').collect();
            attributes.sort_unstable();
            attributes.dedup();
            attributes.join("-")
        });
        while let Some(key) = subtags.take(|it| is_alphanumeric(it, 2..=2) && is_letters(&it[1..], 1..=1)) {
            let value = canonical_value(key, &subtags.run(is_keyword_value).unwrap_or_default());
            let value = if matches!(key, "rg" | "sd") { canonical_subdivision(&value).unwrap_or(value) } else { value };
            self.keywords.entry(key.into()).or_insert(value);
        }
        (self.attributes.is_some() || !self.keywords.is_empty()).then_some(())
    }

    pub fn keyword(&self, key: &str) -> Option<&str> {
        self.keywords.get(key).map(String::as_str)
    }

    pub fn has_extensions(&self) -> bool {
        self.to_string() != self.base.to_string()
    }
}

fn canonical_subdivision(value: &str) -> Option<String> {
    let mut locale: icu_locale::Locale = format!("und-u-sd-{value}").parse().ok()?;
    LocaleCanonicalizer::new_extended().canonicalize(&mut locale);
    locale.extensions.unicode.keywords.iter().next().map(|(_, value)| value.to_string())
}

fn parse_transform(subtags: &mut Subtags) -> Option<String> {
    let mut pieces = Vec::new();
    if subtags.0.peek().is_some_and(|subtag| is_language(subtag)) {
        pieces.push(BaseName::parse(subtags)?.canonical().to_string().to_ascii_lowercase());
    }
    let mut fields = BTreeMap::new();
    let is_key = |key: &str| matches!(key.as_bytes(), [b'a'..=b'z', b'0'..=b'9']);
    while let Some(key) = subtags.take(is_key) {
        let value = subtags.run(is_keyword_value)?;
        let alias = Table::supplemental().get(&["alias", key, &value]);
        fields.entry(key).or_insert(alias.map_or(value, String::from));
    }
    pieces.extend(fields.iter().map(|(key, value)| format!("{key}-{value}")));
    (!pieces.is_empty()).then(|| pieces.join("-"))
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.base)?;
        self.extensions.range(..'u').try_for_each(|(singleton, text)| write!(f, "-{singleton}-{text}"))?;
        if self.attributes.is_some() || !self.keywords.is_empty() {
            f.write_str("-u")?;
            let subtags = self.attributes.iter().chain(self.keywords.iter().flat_map(|(key, value)| [key, value]));
            subtags.filter(|subtag| !subtag.is_empty()).try_for_each(|subtag| write!(f, "-{subtag}"))?;
        }
        self.extensions.range('u'..).try_for_each(|(singleton, text)| write!(f, "-{singleton}-{text}"))?;
        self.private_use.iter().try_for_each(|text| write!(f, "-x-{text}"))
    }
}
