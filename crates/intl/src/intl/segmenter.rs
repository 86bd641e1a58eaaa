//! `Intl.Segmenter`. <https://tc39.es/ecma402/#segmenter-objects>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use icu_segmenter::options::WordType;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use smallblock_vm::library::{Base, Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::supplied::{self, SPARE_FIELD};
use smallblock_vm::{Call, Chars, Completion, Intrinsic, JsString, Value, Vm, gc, iterator, symbols};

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

impl Payload for Segments {
    fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&**self.boundaries.borrow())
    }
}

impl Payload for SegmentIterator {
    fn size(&self) -> usize {
        self.segments.size()
    }
}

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

    /// The next few boundaries after the one at `start`. ICU4X cannot be interrupted, and takes quadratic time over a run of
    /// text that needs a dictionary, so it is shown a window at a time.
    fn following(&self, vm: &mut Vm, text: Chars, start: usize) -> Completion<Vec<Boundary>> {
        const WINDOW: usize = 2048;
        /// So many at the end of a window may depend on what follows it.
        const UNSURE: usize = 4;
        let mut size = WINDOW;
        loop {
            vm.poll()?;
            let end = text.len().min(start + size);
            let boundary = |(offset, ends_word)| Boundary { offset: (start + offset) as u32, ends_word };
            let mut found = Vec::from_iter(self.breaks(text.slice(start..end)).skip(1).take(WINDOW + 1).map(boundary));
            if end < text.len() {
                found.truncate(found.len().saturating_sub(UNSURE));
                // A dictionary's choices depend on the whole run of letters, so a window ends between runs if it can.
                let gap = found.iter().rposition(|it| !it.ends_word).filter(|&index| index >= found.len() / 4);
                found.truncate(gap.map_or(found.len(), |index| index + 1));
            }
            if !found.is_empty() {
                return Ok(found);
            }
            size *= 2;
        }
    }

    /// The boundaries around an offset that lies within the text.
    fn around(&self, vm: &mut Vm, text: Chars, offset: usize) -> Completion<(usize, Boundary)> {
        let reached = || self.boundaries.borrow().last().map_or(0, |last| last.offset as usize);
        while reached() <= offset {
            gc::afford(vm, self.size())?;
            let found = self.following(vm, text, reached())?;
            vm.heap.charge(size_of_val(&*found));
            self.boundaries.borrow_mut().extend(found);
        }
        let boundaries = self.boundaries.borrow();
        let index = boundaries.partition_point(|boundary| boundary.offset as usize <= offset);
        Ok((index.checked_sub(1).map_or(0, |before| boundaries[before].offset as usize), boundaries[index]))
    }

    /// The segment that holds an offset, and its end. <https://tc39.es/ecma402/#sec-createsegmentdataobject>
    fn describe(&self, vm: &mut Vm, input: JsString, offset: usize) -> Completion<Option<(Value, usize)>> {
        if offset >= input.len() {
            return Ok(None);
        }
        let flat = input.flat(vm)?;
        let (start, end) = self.around(vm, flat.chars(), offset)?;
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
