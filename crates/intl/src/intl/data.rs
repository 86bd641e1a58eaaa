//! Locale data: ICU4X's, and the patterns from CLDR that ICU4X does not ship.
//!
//! ICU4X formats dates from a few fixed sets of fields and knows few units, whereas `Intl` lets a script ask for any.
//! `cargo xtask cldr` writes the missing data to `data/cldr.bin`, and describes its layout. A table is inflated when
//! it is first needed, and then serves the whole process.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{LazyLock, OnceLock};

use icu_provider::prelude::{
    DataIdentifierBorrowed, DataLocale, DataMarker, DataMarkerAttributes, DataPayload, DataProvider, DataRequest, yoke,
};

static TABLES: LazyLock<HashMap<&str, Source>> = LazyLock::new(|| {
    let (mut rest, mut tables) = (include_bytes!("../../data/cldr.bin").as_slice(), HashMap::with_capacity(1024));
    while let Some((name, source)) = Source::take(&mut rest) {
        tables.insert(name, source);
    }
    tables
});

struct Source {
    parent: &'static str,
    deflated: &'static [u8],
    text: OnceLock<String>,
    table: OnceLock<Table>,
}

impl Source {
    fn take(rest: &mut &'static [u8]) -> Option<(&'static str, Self)> {
        let line = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
        let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace();
        let (name, parent, length) = (words.next()?, words.next()?, words.next()?.parse().ok()?);
        Some((
            name,
            Self { parent, deflated: rest.split_off(..length)?, text: OnceLock::new(), table: OnceLock::new() },
        ))
    }

    /// The inherited rows, and then its own.
    fn collect_rows(&'static self, rows: &mut Vec<(&'static str, &'static str)>) {
        TABLES.get(self.parent).inspect(|parent| parent.collect_rows(rows));
        let text = self.text.get_or_init(|| {
            let bytes = miniz_oxide::inflate::decompress_to_vec(self.deflated).ok();
            bytes.and_then(|bytes| String::from_utf8(bytes).ok()).expect("the data is deflated text")
        });
        rows.extend(text.lines().filter_map(|line| line.split_once('\t')));
    }
}

/// Strings, by paths such as `number/latn/symbol/decimal`.
pub struct Table(BTreeMap<&'static str, &'static str>);

impl Table {
    pub fn exists(locale: &str) -> bool {
        locale != "und" && TABLES.contains_key(locale)
    }

    /// The table of a locale, or else of the root.
    pub fn of(locale: &str) -> &'static Self {
        let source = TABLES.get(locale).unwrap_or_else(|| &TABLES["und"]);
        source.table.get_or_init(|| {
            let mut rows = Vec::new();
            source.collect_rows(&mut rows);
            Self(rows.into_iter().collect())
        })
    }

    /// What belongs to no locale.
    pub fn supplemental() -> &'static Self {
        Self::of("supplemental")
    }

    pub fn get(&self, path: &[&str]) -> Option<&'static str> {
        self.0.get(path.join("/").as_str()).copied()
    }

    /// For a path that every locale has.
    pub fn text(&self, path: &[&str]) -> &'static str {
        self.get(path).unwrap_or_default()
    }

    /// The strings below a path, each with the rest of its own.
    pub fn under(&'static self, path: &[&str]) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let prefix = path.join("/") + "/";
        let rows = self.0.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        rows.map_while(move |(key, &value)| Some((key.strip_prefix(prefix.as_str())?, value)))
    }
}

/// A struct of ICU4X's compiled data, with locale fallback.
pub fn load<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &DataLocale,
    attributes: &str,
) -> Option<DataPayload<M>> {
    let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
    let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, locale);
    let mut request = DataRequest { id, ..DataRequest::default() };
    request.metadata.silent = true;
    provider.load(request).ok().map(|response| response.payload)
}

/// As `load`, for the structs that are compiled in whole. Those that are packed as bytes are never found.
pub fn compiled<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &DataLocale,
    attributes: &str,
) -> Option<&'static <M::DataStruct as yoke::Yokeable<'static>>::Output> {
    load(provider, locale, attributes)?.get_static()
}
