//! `Intl.Segmenter`. <https://tc39.es/ecma402/#segmenter-objects>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use icu_segmenter::options::WordType;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use smallblock_vm::library::{Base, Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::supplied::{self, SPARE_FIELD};
use smallblock_vm::{Call, Chars, Completion, Intrinsic, JsString, Value, Vm, iterator, symbols};

use super::class::{self, Class, Service};
use super::locale::negotiation::Requested;
use super::options::{Options, choices};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "Segmenter",
    0,
    class::construct::<Segmenter>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("segment", 1, segment),
    to_string_tag(Segmenter::NAME),
]]);

static SEGMENTS_PROTOTYPE: Definition = ordinary_object(&[&[
    method("containing", 1, containing),
    method("[Symbol.iterator]", 0, iterate).keyed_by(symbols::iterator),
]]);

static ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[method("next", 0, next), to_string_tag("Segmenter String Iterator")]],
};

choices! {
    Granularity { Grapheme = "grapheme", Word = "word", Sentence = "sentence" }
}

struct Segmenter {
    locale: String,
    granularity: Granularity,
}

#[derive(Clone, Copy)]
struct Boundary {
    offset: u32,
    /// Whether a word ends here.
    ends_word: bool,
}

/// An instance of this class, or of the iterator's, keeps the string in its spare field.
struct Segments {
    granularity: Granularity,
    /// Those found so far, from the start of the string.
    boundaries: RefCell<Vec<Boundary>>,
}

struct SegmentIterator {
    segments: Rc<Segments>,
    position: Cell<usize>,
}

impl Payload for Segmenter {}
impl Payload for Segments {}
impl Payload for SegmentIterator {}

impl Class for Segmenter {
    const NAME: &str = "Intl.Segmenter";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Class for Segments {
    const NAME: &str = "%Segments%";

    fn prototype() -> &'static Definition {
        &SEGMENTS_PROTOTYPE
    }
}

impl Class for SegmentIterator {
    const NAME: &str = "%SegmentIterator%";

    fn prototype() -> &'static Definition {
        &ITERATOR_PROTOTYPE
    }
}

impl Service for Segmenter {
    const COERCES_OPTIONS: bool = false;

    /// <https://tc39.es/ecma402/#sec-intl.segmenter>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        options.check_matcher(vm)?;
        let granularity = options.choice(vm, "granularity")?.unwrap_or(Granularity::Grapheme);
        Ok(Self { locale: locales.resolve().name(), granularity })
    }
}

impl Segments {
    /// The boundaries in a text, each with whether it ends a word.
    fn breaks<'a>(&self, text: Chars<'a>) -> Box<dyn Iterator<Item = (usize, bool)> + 'a> {
        let (graphemes, sentences) = (GraphemeClusterSegmenter::new(), SentenceSegmenter::new(Default::default()));
        let words = || WordSegmenter::new_auto(Default::default());
        let (plain, word) = (|offset| (offset, false), |(offset, kind): (_, WordType)| (offset, kind.is_word_like()));
        match (self.granularity, text) {
            (Granularity::Grapheme, Chars::Latin1(text)) => Box::new(graphemes.segment_latin1(text).map(plain)),
            (Granularity::Grapheme, Chars::Utf16(text)) => Box::new(graphemes.segment_utf16(text).map(plain)),
            (Granularity::Sentence, Chars::Latin1(text)) => Box::new(sentences.segment_latin1(text).map(plain)),
            (Granularity::Sentence, Chars::Utf16(text)) => Box::new(sentences.segment_utf16(text).map(plain)),
            (Granularity::Word, Chars::Latin1(text)) => {
                Box::new(words().segment_latin1(text).iter_with_word_type().map(word))
            }
            (Granularity::Word, Chars::Utf16(text)) => {
                Box::new(words().segment_utf16(text).iter_with_word_type().map(word))
            }
        }
    }

    /// The boundaries around an offset that lies within the text.
    fn around(&self, text: Chars, offset: usize) -> (usize, Boundary) {
        let mut boundaries = self.boundaries.borrow_mut();
        if boundaries.last().is_none_or(|last| last.offset as usize <= offset) {
            // Starting afresh and going twice as far keeps a walk linear, and a look at the start cheap.
            boundaries.clear();
            for (end, ends_word) in self.breaks(text) {
                boundaries.push(Boundary { offset: end as u32, ends_word });
                if end > 2 * offset + 256 {
                    break;
                }
            }
        }
        let index = boundaries.partition_point(|boundary| boundary.offset as usize <= offset);
        let end = boundaries.get(index).copied().unwrap_or(Boundary { offset: text.len() as u32, ends_word: false });
        (index.checked_sub(1).map_or(0, |before| boundaries[before].offset as usize), end)
    }

    /// The segment that holds an offset, and its end. <https://tc39.es/ecma402/#sec-createsegmentdataobject>
    fn describe(&self, vm: &mut Vm, input: JsString, offset: usize) -> Completion<Option<(Value, usize)>> {
        if offset >= input.len() {
            return Ok(None);
        }
        let (start, end) = self.around(input.flat(vm)?.chars(), offset);
        let segment = input.substring(vm, start..end.offset as usize);
        let mut report = Report::new(vm);
        report.value("segment", segment.into())?.value("index", Value::int(start as i32))?;
        report.value("input", input.into())?;
        if self.granularity == Granularity::Word {
            report.value("isWordLike", end.ends_word.into())?;
        }
        Ok(Some((report.finish()?, end.offset as usize)))
    }
}

fn instance_over(vm: &mut Vm, input: JsString, data: impl Class) -> Completion {
    let object = class::instance(vm, data);
    object.set_field(vm, SPARE_FIELD, input.into());
    Ok(object.into())
}

fn this_with_input<C: Class>(vm: &mut Vm, call: Call) -> Completion<(Rc<C>, JsString)> {
    Ok((class::this(vm, call)?, call.this().to_object(vm)?.field(SPARE_FIELD).to_js_string(vm)?))
}

/// <https://tc39.es/ecma402/#sec-intl.segmenter.prototype.segment>
fn segment(vm: &mut Vm, call: Call) -> Completion {
    let (granularity, input) = (class::this::<Segmenter>(vm, call)?.granularity, call.arg(0).to_js_string(vm)?);
    instance_over(vm, input, Segments { granularity, boundaries: RefCell::default() })
}

/// <https://tc39.es/ecma402/#sec-intl.segmenter.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<Segmenter>(vm, call)?;
    Report::new(vm).text("locale", &this.locale)?.choice("granularity", this.granularity)?.finish()
}

/// <https://tc39.es/ecma402/#sec-%intlsegmentsprototype%.containing>
fn containing(vm: &mut Vm, call: Call) -> Completion {
    let ((segments, input), offset) = (this_with_input::<Segments>(vm, call)?, call.arg(0).to_integer(vm)?);
    let found = if offset < 0.0 { None } else { segments.describe(vm, input, offset as usize)? };
    Ok(found.map_or(Value::UNDEFINED, |(segment, _)| segment))
}

/// <https://tc39.es/ecma402/#sec-%intlsegmentsprototype%-%symbol.iterator%>
fn iterate(vm: &mut Vm, call: Call) -> Completion {
    let (segments, input) = this_with_input(vm, call)?;
    instance_over(vm, input, SegmentIterator { segments, position: Cell::new(0) })
}

/// <https://tc39.es/ecma402/#sec-%intlsegmentiteratorprototype%.next>
fn next(vm: &mut Vm, call: Call) -> Completion {
    let (this, input) = this_with_input::<SegmentIterator>(vm, call)?;
    let found = this.segments.describe(vm, input, this.position.get())?.inspect(|&(_, end)| this.position.set(end));
    Ok(iterator::step_result(vm, found.map(|(segment, _)| segment)))
}
