//! Interning. The table is weak: an atom that nothing else refers to is dropped from it.

use hashbrown::HashTable;

use super::{Chars, JsString, names};
use crate::gc::Tracer;
use crate::{Vm, gc};

const RECENT: usize = 1024;
/// A slot, and two in the larger table that a full one is copied to.
const BYTES_PER_ATOM: usize = 3 * (size_of::<(JsString, u32)>() + 1);

pub(crate) struct Atoms {
    table: HashTable<(JsString, u32)>,
    young: Vec<JsString>,
    /// Strings that were lately found to equal an atom, by address. Emptied at each collection.
    recent: Vec<Option<(JsString, JsString)>>,
}

#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Atoms {
    pub fn new() -> Self {
        let mut atoms = Self { table: HashTable::with_capacity(400), young: Vec::new(), recent: Vec::new() };
        names::ALL.iter().for_each(|atom| atoms.insert(atom.string(), atom.string().flat_hash()));
        atoms
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    fn insert(&mut self, atom: JsString, hash: u32) {
        self.table.insert_unique(spread(hash), (atom, hash), |entry| spread(entry.1));
    }

    #[inline]
    fn find(&self, chars: Chars, hash: impl FnOnce() -> u32) -> Result<JsString, u32> {
        match (chars.len(), chars.get(0).map(u8::try_from)) {
            (0, _) => return Ok(JsString::empty()),
            (1, Some(Ok(byte))) => return Ok(names::character(byte)),
            _ => {}
        }
        let hash = hash();
        let found = self.table.find(spread(hash), |entry| entry.1 == hash && entry.0.flat_chars() == chars);
        found.map(|entry| entry.0).ok_or(hash)
    }

    fn adopt(&mut self, string: JsString, hash: u32) -> JsString {
        string.0.hash.set(hash);
        string.0.header.raise(JsString::ATOM);
        self.insert(string, hash);
        self.young.push(string);
        string
    }

    /// What the table occupies outside the heap.
    pub fn size(&self) -> usize {
        self.table.len() * BYTES_PER_ATOM
    }

    pub fn sweep(&mut self, tracer: &Tracer) {
        self.recent.clear();
        if tracer.collection() == gc::Collection::Full {
            self.table.retain(|entry| tracer.is_live(entry.0));
        } else {
            for &atom in self.young.iter().filter(|&&atom| !tracer.is_live(atom)) {
                if let Ok(entry) = self.table.find_entry(spread(atom.0.hash.get()), |entry| entry.0 == atom) {
                    entry.remove();
                }
            }
        }
        self.young.clear();
    }
}

impl JsString {
    /// The atom with these characters.
    pub fn atom(vm: &mut Vm, chars: Chars) -> Self {
        vm.atoms.find(chars, || chars.hash()).unwrap_or_else(|hash| {
            let string = Self::from_chars(vm, chars);
            vm.heap.charge(BYTES_PER_ATOM);
            vm.atoms.adopt(string, hash)
        })
    }

    /// The atom that equals this string. A rope of a script's choosing must go through `flat` first.
    #[inline]
    pub fn intern(self, vm: &mut Vm) -> Self {
        if self.is_atom() { self } else { self.intern_slowly(vm) }
    }

    fn intern_slowly(self, vm: &mut Vm) -> Self {
        let place = self.0.address() / 32 % RECENT;
        if let Some(&Some((string, atom))) = vm.atoms.recent.get(place)
            && string == self
        {
            return atom;
        }
        let flat = self.flat_anyway(vm);
        let atom = vm.atoms.find(flat.chars(), || self.flat_hash()).unwrap_or_else(|hash| {
            // An atom may live long, so it must not share the characters of a longer string.
            let is_shared = self.0.header.has(Self::SLICE) && self.link().get().len() > self.len();
            let string = if is_shared { Self::from_chars(vm, flat.chars()) } else { self };
            vm.heap.charge(BYTES_PER_ATOM);
            vm.atoms.adopt(string, hash)
        });
        vm.atoms.recent.resize(RECENT, None);
        vm.atoms.recent[place] = Some((self, atom));
        atom
    }
}
