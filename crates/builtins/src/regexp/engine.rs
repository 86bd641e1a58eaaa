//! The isolate's use of the matching engine: compiled patterns, a cache of them, and the last match.

use std::collections::HashMap;
use std::ops::Range;

use smallblock_regexp::{Abort, Captures, Flags, Input, Matcher, Regex};
use smallblock_vm::cell::keep_alive;
use smallblock_vm::gc::Tracer;
use smallblock_vm::record::{Owned, Payload};
use smallblock_vm::string::Flat;
use smallblock_vm::{Chars, Completion, JsString, Realm, Value, Vm, error, gc};

/// The cache starts afresh once it holds this many patterns, or this many units of source.
const CACHED_PATTERNS: usize = 1024;
const CACHED_UNITS: usize = 1 << 20;
/// The most bytes for each unit of a pattern's size: in its syntax tree, while it is compiled, and afterwards.
const PARSING_COST: usize = 64;
const COMPILING_COST: usize = 160;
const KEEPING_COST: usize = 32;

struct Compiled {
    regex: Regex,
    source: JsString,
}

impl Payload for Compiled {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(self.source);
    }

    fn size(&self) -> usize {
        512 + self.regex.size() * KEEPING_COST
    }
}

/// A compiled pattern with its flags. It keeps them alive until it is dropped, even if a script recompiles the object.
pub struct Pattern(Owned);

impl Drop for Pattern {
    #[inline(always)]
    fn drop(&mut self) {
        keep_alive(self.0.into());
    }
}

/// Where a group matched, if it did.
#[inline]
pub fn group_range(captures: &[u32], group: usize) -> Option<Range<usize>> {
    let [start, end] = *captures.as_chunks().0.get(group)?;
    (start != u32::MAX && end != u32::MAX).then_some(start as usize..end as usize)
}

#[inline]
pub fn match_range(captures: &[u32]) -> Range<usize> {
    captures[0] as usize..captures[1] as usize
}

/// A group's text, or `undefined`.
#[inline(always)]
pub fn group_text(vm: &mut Vm, subject: JsString, captures: &[u32], group: usize) -> Value {
    let Some(range) = group_range(captures, group) else { return Value::UNDEFINED };
    subject.substring(vm, range).into()
}

/// What the legacy statics describe. Only the realm that made the match may see it.
#[derive(Default)]
pub struct LastMatch {
    pub realm: Option<Realm>,
    pub subject: Option<JsString>,
    /// `RegExp.input`, which scripts may assign.
    pub input: Option<JsString>,
    pub captures: Captures,
}

#[derive(Default)]
pub struct Engine {
    matcher: Option<Matcher>,
    /// By the hash of the source, and the flags.
    cache: HashMap<(u32, Flags), Owned>,
    cached_units: usize,
    pub last: LastMatch,
}

impl Payload for Engine {
    fn trace(&self, tracer: &mut Tracer) {
        self.cache.values().for_each(|&pattern| tracer.visit(pattern));
        self.last.subject.into_iter().chain(self.last.input).for_each(|text| tracer.visit(text));
        self.last.realm.inspect(|&realm| tracer.visit(realm));
    }
}

/// Prepares a literal for `instantiate_literal`.
pub fn compile_literal(vm: &mut Vm, source: JsString, flags: JsString) -> Completion {
    Pattern::compile(vm, source, flags).map(|pattern| pattern.value())
}

impl Pattern {
    pub fn compile(vm: &mut Vm, source: JsString, flags: JsString) -> Completion<Self> {
        let parsed = match flags.flat(vm)?.chars() {
            Chars::Latin1(bytes) => str::from_utf8(bytes).ok().and_then(Flags::parse),
            Chars::Utf16(_) => Flags::parse(&flags.to_string()),
        };
        let flags = parsed.ok_or_else(|| {
            error::syntax_error(vm, &format!("Invalid flags supplied to RegExp constructor '{flags}'"))
        })?;
        let key = (source.hash(vm), flags);
        if let Some(cached) = vm.extension::<Engine>().cache.get(&key).copied().map(Self)
            && cached.source().equals(vm, source)
        {
            return Ok(cached);
        }
        vm.check_native_stack()?;
        gc::afford(vm, source.len() * PARSING_COST)?;
        let units = source.to_utf16();
        let regex =
            Regex::new(&units, flags).map_err(|error| error::syntax_error(vm, &error.message(&units, flags)))?;
        gc::afford(vm, regex.size() * COMPILING_COST)?;
        let pattern = Owned::new(vm, Compiled { regex, source });
        let engine = vm.extension::<Engine>();
        if engine.cache.len() >= CACHED_PATTERNS || engine.cached_units > CACHED_UNITS {
            engine.cache.clear();
            engine.cached_units = 0;
        }
        engine.cache.insert(key, pattern);
        engine.cached_units += units.len();
        Ok(Self(pattern))
    }

    /// Undoes `value`.
    #[inline(always)]
    pub fn from_value(value: Value) -> Self {
        Self(value.cast().expect("a regular expression has a pattern from the start"))
    }

    #[inline(always)]
    pub fn value(&self) -> Value {
        self.0.into()
    }

    #[inline(always)]
    fn compiled(&self) -> &Compiled {
        self.0.get().expect("a pattern's cell holds a compiled pattern")
    }

    #[inline(always)]
    pub fn regex(&self) -> &Regex {
        &self.compiled().regex
    }

    #[inline(always)]
    pub fn source(&self) -> JsString {
        self.compiled().source
    }

    /// Looks for a match at or after `start`, or only there if `is_sticky`, and makes it the last match.
    #[inline(always)]
    pub fn find(
        &self,
        vm: &mut Vm,
        subject: &Flat,
        start: usize,
        is_sticky: bool,
        captures: &mut Captures,
    ) -> Completion<bool> {
        match run(vm, self.regex(), subject, start, is_sticky, captures) {
            Search::Found => Ok(true),
            Search::Missed => Ok(false),
            Search::Interrupted => Err(vm.limit_reached()),
            Search::Overflowed => Err(error::stack_overflow(vm)),
        }
    }

    /// As `find` from the start, with `None` where that would throw.
    #[inline(always)]
    pub fn find_quietly(&self, vm: &mut Vm, subject: &Flat, captures: &mut Captures) -> Option<bool> {
        match run(vm, self.regex(), subject, 0, false, captures) {
            Search::Found => Some(true),
            Search::Missed => Some(false),
            Search::Interrupted | Search::Overflowed => None,
        }
    }
}

/// Flatter than a `Result`, so that it is returned in one register.
enum Search {
    Found,
    Missed,
    Interrupted,
    Overflowed,
}

#[inline(never)]
fn run(vm: &mut Vm, regex: &Regex, subject: &Flat, start: usize, is_sticky: bool, captures: &mut Captures) -> Search {
    if start > subject.string().len() {
        return Search::Missed;
    }
    let input = match subject.chars() {
        Chars::Latin1(bytes) => Input::Latin1(bytes),
        Chars::Utf16(units) => Input::Utf16(units),
    };
    let (realm, may_compile, limit) = (vm.realm(), vm.tiers.is_some(), vm.options.heap_limit);
    let (Engine { matcher, last, .. }, interrupt) = vm.extension_and_termination_flag();
    let matcher = matcher.get_or_insert_with(|| Matcher::new(may_compile).limited_to(limit));
    match matcher.exec(regex, input, start, is_sticky, captures, interrupt) {
        Ok(true) => {
            (last.realm, last.subject, last.input) = (Some(realm), Some(subject.string()), Some(subject.string()));
            last.captures.copy_from(captures);
            Search::Found
        }
        Ok(false) => Search::Missed,
        Err(Abort::Interrupted) => Search::Interrupted,
        Err(Abort::OutOfBacktrackSpace) => Search::Overflowed,
    }
}
