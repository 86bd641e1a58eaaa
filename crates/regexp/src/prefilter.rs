//! Finds the positions at which a match could start, from the code units that its first few places allow.
//!
//! A prefilter may report a position that does not match, but never skips one that does.

use memchr::memmem::Finder;

use crate::input::{Unit, Width};
use crate::next::{LAST_BUCKET, Next, bucket};
use crate::term::{Kind, Term};

/// The most places that are looked at: the bits of a table entry.
const MAX_WINDOW: usize = 8;
/// How many positions are tested together.
const BLOCK: usize = 16;
/// The least text for which the widest vector instructions, which are chosen at run time, repay their setup.
const LONG_TEXT: usize = 256;

pub struct Prefilter {
    /// For each bucket, bit `n` is set if place `n` rules it out.
    pub excluded: [u8; 256],
    pub window: usize,
    needle: Option<Needle>,
}

struct Needle {
    rarest: Few,
    /// The next rarest place, if another allows so few units, or else the same.
    second: Few,
    /// The whole window, if it is one string.
    text: Option<Box<Finder<'static>>>,
}

/// A place that allows only these units.
#[derive(Clone, Copy)]
struct Few {
    place: usize,
    bytes: [u8; 3],
}

impl Few {
    #[inline(always)]
    fn positions<U: Unit>(self, text: &[U], start: usize) -> u32 {
        text[start + self.place..].first_chunk().map_or(0, |block| U::positions(block, self.bytes))
    }
}

/// What each of the first `length` places of a match may hold.
struct Window {
    places: [Next; MAX_WINDOW],
    length: usize,
}

impl Window {
    /// Records `term` starting at each place whose bit is in `starts`, and returns the places where it may end.
    fn visit(&mut self, term: &Term, starts: u8) -> u8 {
        match &term.kind {
            _ if starts == 0 || term.max_length == 0 => starts,
            Kind::Unit(_) => {
                for (index, place) in self.places.iter_mut().enumerate() {
                    if starts & (1 << index) != 0 {
                        *place = *place | term.first;
                    }
                }
                starts << 1
            }
            Kind::Sequence(terms) => terms.iter().fold(starts, |starts, term| self.visit(term, starts)),
            Kind::Alternatives(terms) => terms.iter().fold(0, |ends, term| ends | self.visit(term, starts)),
            Kind::Capture(_, body) => self.visit(body, starts),
            Kind::Repeat(quantifier, body) if quantifier.max == 1 || body.unit().is_some() => {
                let (mut reached, mut ends) = (starts, if quantifier.min == 0 { starts } else { 0 });
                for count in 1..=quantifier.max.min(MAX_WINDOW as u32) {
                    reached = self.visit(body, reached);
                    ends |= if count >= quantifier.min { reached } else { 0 };
                }
                ends
            }
            _ => {
                self.length = self.length.min(starts.trailing_zeros() as usize);
                0
            }
        }
    }
}

/// A guess at how often a place's units occur in text.
fn frequency(place: Next) -> u32 {
    let of = |unit| match unit as u8 {
        b' ' | b'a' | b'e' | b'i' | b'n' | b'o' | b'r' | b's' | b't' => 8,
        b'a'..=b'z' => 4,
        _ => 1,
    };
    place.buckets().map(of).sum()
}

impl Needle {
    fn new(places: &[Next], width: Width) -> Option<Needle> {
        let few =
            |place: Next, most| (1..=most).contains(&place.count()) && place.buckets().all(|unit| unit != LAST_BUCKET);
        let text = (places.len() > 1 && places.iter().all(|&place| few(place, 1))).then(|| {
            let units = places.iter().flat_map(|place| place.buckets());
            let bytes: Vec<u8> = match width {
                Width::Latin1 => units.map(|unit| unit as u8).collect(),
                Width::Utf16 => units.flat_map(|unit| (unit as u16).to_ne_bytes()).collect(),
            };
            Box::new(Finder::new(&bytes).into_owned())
        });
        let mut candidates: Vec<_> = places.iter().copied().enumerate().filter(|&(_, place)| few(place, 3)).collect();
        candidates.sort_by_key(|&(_, place)| frequency(place));
        let describe = |&(place, allowed): &(usize, Next)| {
            let mut bytes = [allowed.buckets().next()? as u8; 3];
            bytes.iter_mut().zip(allowed.buckets()).for_each(|(byte, unit)| *byte = unit as u8);
            Some(Few { place, bytes })
        };
        let (rarest, second) = (candidates.first()?, candidates.get(1).and_then(describe));
        let is_selective = places.len() == 1 || second.is_some() || frequency(rarest.1) < 4;
        let rarest = describe(rarest).filter(|_| is_selective)?;
        Some(Needle { rarest, second: second.unwrap_or(rarest), text })
    }
}

impl Prefilter {
    pub fn new(root: &Term, width: Width) -> Option<Prefilter> {
        if root.min_length == 0 {
            return None;
        }
        let mut window =
            Window { places: [Next::NOTHING; MAX_WINDOW], length: MAX_WINDOW.min(root.min_length as usize) };
        window.visit(root, 1);
        window.places[0] = root.first;
        let places = &window.places[..window.length.max(1)];
        let mut excluded = [u8::MAX >> (MAX_WINDOW - places.len()); 256];
        for (index, place) in places.iter().enumerate() {
            place.buckets().for_each(|bucket| excluded[bucket as usize] &= !(1 << index));
        }
        Some(Prefilter { excluded, window: places.len(), needle: Needle::new(places, width) })
    }

    /// Whether a search of this much text uses vector instructions.
    #[inline]
    pub fn is_vectorized(&self, length: usize) -> bool {
        self.needle.is_some() && length >= BLOCK + self.window - 1
    }

    /// The first candidate at or after `from`, which must not lie beyond the text.
    #[inline]
    pub fn find<U: Unit>(&self, text: &[U], from: usize) -> Option<usize> {
        let rest = &text[from..];
        let found = match &self.needle {
            Some(needle) if self.is_vectorized(rest.len()) => self.search(needle, rest),
            _ => self.scan(rest),
        };
        found.map(|index| from + index)
    }

    #[inline(always)]
    pub fn may_start_at<U: Unit>(&self, text: &[U], start: usize) -> bool {
        text.get(start).is_some_and(|&unit| self.excluded[bucket(unit.into())] & 1 == 0)
    }

    /// Shift-or: bit `n` of the state is clear if the last `n + 1` units fit the first places.
    #[inline]
    fn scan<U: Unit>(&self, text: &[U]) -> Option<usize> {
        let last_place = 1 << (self.window - 1);
        let mut state = u32::MAX;
        let end = text.iter().position(|&unit| {
            state = (state << 1) | u32::from(self.excluded[bucket(unit.into())]);
            state & last_place == 0
        })?;
        Some(end + 1 - self.window)
    }

    /// A text is searched for by its bytes, so in UTF-16 a hit may be a false one that straddles units.
    #[inline(never)]
    fn search<U: Unit>(&self, needle: &Needle, text: &[U]) -> Option<usize> {
        let (mut start, last_block) = (0, text.len() - (BLOCK + self.window - 1));
        if text.len() >= LONG_TEXT {
            if let Some(finder) = &needle.text {
                return finder.find(U::bytes(text)).map(|index| index / U::WIDTH.size());
            }
            if U::WIDTH == Width::Latin1 {
                let (bytes, [a, b, c]) = (U::bytes(&text[needle.rarest.place..]), needle.rarest.bytes);
                start = if a == b { memchr::memchr(a, bytes) } else { memchr::memchr3(a, b, c, bytes) }?;
            }
        }
        loop {
            // The last block overlaps the one before.
            start = start.min(last_block);
            let mut hits = needle.rarest.positions(text, start) & needle.second.positions(text, start);
            while hits != 0 {
                let candidate = start + hits.trailing_zeros() as usize;
                if self.fits(&text[candidate..][..self.window]) {
                    return Some(candidate);
                }
                hits &= hits - 1;
            }
            if start == last_block {
                return None;
            }
            start += BLOCK;
        }
    }

    #[inline(always)]
    fn fits<U: Unit>(&self, window: &[U]) -> bool {
        window.iter().enumerate().all(|(place, &unit)| self.excluded[bucket(unit.into())] >> place & 1 == 0)
    }
}
