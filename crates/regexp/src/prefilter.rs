//! Finds the positions at which a match could start, from the code units that its first few places allow.
//!
//! A prefilter may report a position that does not match, but never skips one that does.

use memchr::memmem::Finder;

use crate::input::{Unit, Width};
use crate::next::{LAST_BUCKET, Next, bucket};
use crate::term::{Kind, Term};

/// The most places that are looked at: the bits of a table entry.
const MAX_WINDOW: usize = 8;
/// The least text for which a vectorized search repays its setup.
const MIN_VECTOR_LENGTH: usize = 24;
/// How often a search for the rarest place alone may stop in vain before two places are tested together.
const FALSE_STARTS: usize = 2;
/// How many positions are tested together, without a branch, so that the test can be vectorized.
const BLOCK: usize = 16;

pub struct Prefilter {
    /// For each bucket, bit `n` is set if place `n` rules it out.
    pub excluded: [u8; 256],
    pub window: usize,
    needle: Option<Needle>,
}

enum Needle {
    /// The whole window is one string.
    Text(Box<Finder<'static>>),
    /// The rarest place, and the next rarest if another allows so few units.
    Places(Few, Option<Few>),
}

/// A place that allows only these units.
#[derive(Clone, Copy)]
struct Few {
    place: usize,
    bytes: [u8; 3],
}

impl Few {
    #[inline(always)]
    fn allows<U: Unit>(self, unit: U) -> bool {
        let [a, b, c] = self.bytes.map(U::from);
        (unit == a) | (unit == b) | (unit == c)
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
        if places.len() > 1 && places.iter().all(|&place| few(place, 1)) {
            let units = places.iter().flat_map(|place| place.buckets());
            let bytes: Vec<u8> = match width {
                Width::Latin1 => units.map(|unit| unit as u8).collect(),
                Width::Utf16 => units.flat_map(|unit| (unit as u16).to_ne_bytes()).collect(),
            };
            return Some(Needle::Text(Box::new(Finder::new(&bytes).into_owned())));
        }
        let mut candidates: Vec<_> = places.iter().copied().enumerate().filter(|&(_, place)| few(place, 3)).collect();
        candidates.sort_by_key(|&(_, place)| frequency(place));
        let describe = |&(place, allowed): &(usize, Next)| {
            let mut bytes = [allowed.buckets().next()? as u8; 3];
            bytes.iter_mut().zip(allowed.buckets()).for_each(|(byte, unit)| *byte = unit as u8);
            Some(Few { place, bytes })
        };
        let (rarest, second) = (candidates.first()?, candidates.get(1).and_then(describe));
        (places.len() == 1 || second.is_some() || frequency(rarest.1) < 4)
            .then_some(Needle::Places(describe(rarest)?, second))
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
        self.needle.is_some() && length >= MIN_VECTOR_LENGTH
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
    fn search<U: Unit>(&self, needle: &Needle, text: &[U]) -> Option<usize> {
        let (rarest, second) = match *needle {
            Needle::Text(ref finder) => return finder.find(U::bytes(text)).map(|index| index / U::WIDTH.size()),
            Needle::Places(rarest, second) => (rarest, second),
        };
        let (mut start, [a, b, c]) = (0, rarest.bytes);
        for _ in 0..if U::WIDTH == Width::Latin1 { FALSE_STARTS } else { 0 } {
            let bytes = U::bytes(text.get(start + rarest.place..)?);
            start += if a == b { memchr::memchr(a, bytes) } else { memchr::memchr3(a, b, c, bytes) }?;
            if self.fits(text.get(start..start + self.window)?) {
                return Some(start);
            }
            start += 1;
        }
        let second = second.unwrap_or(rarest);
        while let Some(block) = text.get(start..start + BLOCK + MAX_WINDOW) {
            let at = |few: Few| &block[few.place % MAX_WINDOW..][..BLOCK];
            let mut hits = [0u8; BLOCK];
            for (hit, (&one, &other)) in hits.iter_mut().zip(at(rarest).iter().zip(at(second))) {
                *hit = u8::from(rarest.allows(one) & second.allows(other));
            }
            let mut hits = u128::from_le_bytes(hits);
            while hits != 0 {
                let offset = hits.trailing_zeros() as usize / 8;
                if self.fits(&block[offset..][..self.window]) {
                    return Some(start + offset);
                }
                hits &= hits - 1;
            }
            start += BLOCK;
        }
        self.scan(&text[start..]).map(|offset| start + offset)
    }

    #[inline(always)]
    fn fits<U: Unit>(&self, window: &[U]) -> bool {
        window.iter().enumerate().all(|(place, &unit)| self.excluded[bucket(unit.into())] >> place & 1 == 0)
    }
}
