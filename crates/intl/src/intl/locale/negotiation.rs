//! Choosing a locale from those that a script asks for. <https://tc39.es/ecma402/#locale-and-parameter-negotiation>

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use icu_locale::LanguageIdentifier;
use icu_provider::DataLocale;
use smallblock_vm::{Call, Completion, PropertyKey, Value, Vm, error, supplied};

use super::Locale;
use super::tag::{self, BaseName, Tag};
use crate::intl::data::Table;
use crate::intl::options::{self, Options};
use crate::intl::report::string_array;

/// The locale that the environment names, in a form such as `de_DE.UTF-8`.
static DEFAULT: LazyLock<BaseName> = LazyLock::new(|| {
    let mut settings = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    let setting = settings.find(|setting| !setting.is_empty());
    let tag = setting.and_then(|setting| Tag::parse(&setting.split(['.', '@']).next()?.replace('_', "-")));
    let fallback = || BaseName { language: "en".into(), region: Some("US".into()), ..BaseName::default() };
    tag.and_then(|tag| lookup(&tag.base)).map_or_else(fallback, |(name, _)| name)
});

/// The longest prefix of a name that is available, and the name of its table.
fn lookup(name: &BaseName) -> Option<(BaseName, String)> {
    let mut name = name.clone();
    name.variants.truncate(1);
    loop {
        // CLDR files `zh-TW` under `zh-Hant-TW`.
        let may_imply_script = name.script.is_none() && name.region.is_some();
        let with_script = || may_imply_script.then(|| name.maximized().to_string()).filter(|it| Table::exists(it));
        let is_language = name.language != "und";
        if let Some(table) = Some(name.to_string()).filter(|it| Table::exists(it)).or_else(with_script)
            && is_language
        {
            return Some((name, table));
        }
        name.variants.pop().or_else(|| name.region.take()).or_else(|| name.script.take())?;
    }
}

/// The locales that a script asks for, best first.
#[derive(Default)]
pub struct Requested(Vec<Tag>);

impl Requested {
    /// <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
    pub fn from_value(vm: &mut Vm, locales: Value) -> Completion<Self> {
        if locales.is_undefined() {
            return Ok(Self::default());
        }
        if locales.is_string() || supplied::data::<Rc<Locale>>(locales).is_some() {
            return Ok(Self(vec![to_tag(vm, locales)?]));
        }
        let (list, mut tags, mut seen) = (locales.to_object(vm)?, Vec::new(), HashSet::new());
        for index in 0..list.array_like_length(vm)? {
            vm.poll()?;
            let key = PropertyKey::from_integer(vm, index);
            if list.has(vm, key)? {
                let element = list.get(vm, key)?;
                let tag = to_tag(vm, element)?;
                tags.extend(seen.insert(tag.to_string()).then_some(tag));
            }
        }
        Ok(Self(tags))
    }

    pub fn first_or_default(&self) -> &BaseName {
        self.0.first().map_or(&DEFAULT, |tag| &tag.base)
    }

    /// <https://tc39.es/ecma402/#sec-resolvelocale>, apart from the keywords.
    pub fn resolve(&self) -> Resolved {
        let found = self.0.iter().find_map(|tag| Some((lookup(&tag.base)?, tag.clone())));
        let default = || (lookup(&DEFAULT).expect("the default is available"), Tag::default());
        let ((base, table), requested) = found.unwrap_or_else(default);
        let (id, mut tag) = (base.to_icu().unwrap_or(LanguageIdentifier::UNKNOWN), Tag::default());
        tag.base = base;
        Resolved { tag, requested, table_name: table, data_locale: (&id).into(), id }
    }
}

pub fn to_tag(vm: &mut Vm, value: Value) -> Completion<Tag> {
    if let Some(locale) = supplied::data::<Rc<Locale>>(value) {
        return Ok(locale.0.clone());
    }
    if !value.is_string() && !value.is_object() {
        return Err(error::type_error(vm, "Language ID should be string or object."));
    }
    let text = options::to_string(vm, value)?;
    Tag::parse(&text).ok_or_else(|| error::range_error(vm, &format!("Invalid language tag: {text}")))
}

/// The locale that a service uses.
#[derive(Clone)]
pub struct Resolved {
    /// With only the keywords that took effect.
    pub tag: Tag,
    requested: Tag,
    table_name: String,
    pub id: LanguageIdentifier,
    pub data_locale: DataLocale,
}

impl Resolved {
    pub fn name(&self) -> String {
        self.tag.to_string()
    }

    pub fn table(&self) -> &'static Table {
        Table::of(&self.table_name)
    }

    /// The value of a key: the option's if `parse` accepts it, or else the requested tag's.
    pub fn keyword<T>(&mut self, key: &str, option: Option<&str>, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let option = option.map(|value| tag::canonical_value(key, value)).filter(|value| parse(value).is_some());
        let requested = self.requested.keyword(key).filter(|value| parse(value).is_some());
        if let Some(value) = requested.filter(|&value| option.as_ref().is_none_or(|option| option == value)) {
            self.tag.keywords.insert(key.into(), value.into());
        }
        parse(option.as_deref().or(requested)?)
    }
}

/// <https://tc39.es/ecma402/#sec-intl.getcanonicallocales>
pub fn get_canonical_locales(vm: &mut Vm, call: Call) -> Completion {
    let locales = Requested::from_value(vm, call.arg(0))?;
    string_array(vm, locales.0.iter().map(Tag::to_string))
}

/// <https://tc39.es/ecma402/#sec-filterlocales>
pub fn supported_locales_of(vm: &mut Vm, call: Call) -> Completion {
    let locales = Requested::from_value(vm, call.arg(0))?;
    Options::coerce(vm, call.arg(1), "supportedLocalesOf")?.check_matcher(vm)?;
    let supported = locales.0.iter().filter(|tag| lookup(&tag.base).is_some());
    string_array(vm, supported.map(Tag::to_string))
}

impl From<Tag> for Requested {
    fn from(tag: Tag) -> Self {
        Self(vec![tag])
    }
}
