//! `Intl.ListFormat`. <https://tc39.es/ecma402/#listformat-objects>

use std::fmt;

use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use smallblock_builtins::receiver;
use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Array, Call, Completion, JsString, List, StringBuilder, Value, Vm, supplied};
use writeable::{Part, PartsWrite, Writeable};

use super::class::{self, Class, Service};
use super::locale::negotiation::{Requested, Resolved};
use super::options::{Options, Width, choices};
use super::parts::LITERAL;
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "ListFormat",
    0,
    class::construct::<ListFormat>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("format", 1, format),
    method("formatToParts", 1, format_to_parts),
    to_string_tag(ListFormat::NAME),
]]);

choices! {
    pub Type { Conjunction = "conjunction", Disjunction = "disjunction", Unit = "unit" }
}

pub struct ListFormat {
    locale: String,
    kind: Type,
    style: Width,
    formatter: ListFormatter,
}

impl Payload for ListFormat {}

impl Class for ListFormat {
    const NAME: &str = "Intl.ListFormat";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for ListFormat {
    const COERCES_OPTIONS: bool = false;

    /// <https://tc39.es/ecma402/#sec-Intl.ListFormat>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        options.check_matcher(vm)?;
        let kind = options.choice(vm, "type")?.unwrap_or(Type::Conjunction);
        Ok(Self::with(&locales.resolve(), kind, options.choice(vm, "style")?.unwrap_or(Width::Long)))
    }
}

impl ListFormat {
    pub fn with(locale: &Resolved, kind: Type, style: Width) -> Self {
        let length = [ListLength::Wide, ListLength::Short, ListLength::Narrow][style as usize];
        let new = match kind {
            Type::Conjunction => ListFormatter::try_new_and,
            Type::Disjunction => ListFormatter::try_new_or,
            Type::Unit => ListFormatter::try_new_unit,
        };
        let formatter = new((&locale.id).into(), ListFormatterOptions::default().with_length(length));
        Self { locale: locale.name(), kind, style, formatter: formatter.expect("the root locale has list patterns") }
    }

    /// What goes before each element, and then after the last. In some languages it depends on the elements.
    pub fn separators(&self, elements: &[&str]) -> Vec<String> {
        let mut sink = Separators { texts: vec![String::new()], is_in_element: false };
        _ = self.formatter.format(elements.iter()).write_to_parts(&mut sink);
        sink.texts
    }
}

struct Separators {
    texts: Vec<String>,
    is_in_element: bool,
}

impl fmt::Write for Separators {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if let Some(last) = self.texts.last_mut().filter(|_| !self.is_in_element) {
            last.push_str(text);
        }
        Ok(())
    }
}

impl PartsWrite for Separators {
    type SubPartsWrite = Self;

    fn with_part(&mut self, part: Part, mut write: impl FnMut(&mut Self) -> fmt::Result) -> fmt::Result {
        self.is_in_element = part == icu_list::parts::ELEMENT;
        write(self)?;
        self.texts.extend(std::mem::take(&mut self.is_in_element).then(String::new));
        Ok(())
    }
}

/// Visits each part with its type. Elements are passed on as they came, so that lone surrogates survive.
fn for_each_part(
    vm: &mut Vm,
    call: Call,
    visit: &mut dyn FnMut(&mut Vm, &str, JsString) -> Completion<()>,
) -> Completion<()> {
    let (this, mut elements, mut length) = (class::this::<ListFormat>(vm, call)?, List::new(vm), 0);
    if let Some(iterable) = call.arg(0).defined() {
        IteratorRecord::open(vm, iterable)?.for_each(vm, |vm, element| {
            let complaint = || receiver::complaint(vm, "Iterable yielded ", element, " which is not a string");
            length += element.as_string().ok_or_else(complaint)?.len();
            JsString::check_length(vm, length)?;
            elements.push(vm, element)
        })?;
    }
    let strings = || elements.iter().copied().filter_map(Value::as_string);
    let texts: Vec<_> = strings().map(|string| string.to_string()).collect();
    let separators = this.separators(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    let mut strings = strings();
    for separator in separators {
        if !separator.is_empty() {
            let separator = JsString::new(vm, &separator);
            visit(vm, LITERAL, separator)?;
        }
        strings.next().map_or(Ok(()), |element| visit(vm, "element", element))?;
    }
    Ok(())
}

/// <https://tc39.es/ecma402/#sec-Intl.ListFormat.prototype.format>
fn format(vm: &mut Vm, call: Call) -> Completion {
    let mut text = StringBuilder::default();
    for_each_part(vm, call, &mut |vm, _, part| {
        text.push_string(vm, part);
        text.check_length(vm)
    })?;
    text.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma402/#sec-Intl.ListFormat.prototype.formatToParts>
fn format_to_parts(vm: &mut Vm, call: Call) -> Completion {
    let array = Array::new(vm);
    for_each_part(vm, call, &mut |vm, kind, text| {
        let part = Report::new(vm).text("type", kind)?.value("value", text.into())?.finish()?;
        array.push(vm, part)
    })?;
    Ok(array.into())
}

/// <https://tc39.es/ecma402/#sec-Intl.ListFormat.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<ListFormat>(vm, call)?;
    Report::new(vm).text("locale", &this.locale)?.choice("type", this.kind)?.choice("style", this.style)?.finish()
}
