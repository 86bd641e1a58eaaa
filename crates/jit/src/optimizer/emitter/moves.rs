//! Copies between registers, slots and constants, one at a time or all at once.

use smallblock_masm::Width::W64;
use smallblock_masm::{Gpr, Operand};

use super::Emitter;
use crate::convention::slot;
use crate::optimizer::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Place(Place),
    Constant(u64),
}

impl From<Gpr> for Source {
    fn from(register: Gpr) -> Self {
        Self::Place(Place::General(register))
    }
}

impl Source {
    pub fn operand(self) -> Operand {
        match self {
            Self::Place(Place::General(register)) => register.into(),
            Self::Place(Place::Slot(index)) => slot(index.into()).into(),
            Self::Constant(bits) => bits.into(),
            Self::Place(Place::Float(_)) => unreachable!("a double is boxed before it is used as a word"),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn copy(&mut self, to: Place, from: Source) {
        match (to, from) {
            (Place::Float(to), Source::Place(Place::Float(from))) => self.masm.move_float(to, from),
            (Place::Float(to), Source::Place(Place::Slot(from))) => self.masm.load_float(to, slot(from.into())),
            (Place::Float(to), Source::Constant(bits)) => self.masm.float_constant(to, f64::from_bits(bits)),
            (Place::Float(to), Source::Place(Place::General(from))) => self.masm.float_from_bits(to, from),
            (Place::Slot(to), Source::Place(Place::Float(from))) => self.masm.store_float(slot(to.into()), from),
            (Place::Slot(to), _) => self.masm.store(W64, slot(to.into()), from.operand()),
            (Place::General(to), _) => self.masm.mov(W64, to, from.operand()),
        }
    }

    /// Each destination gets what its source held before any of the moves.
    pub(super) fn move_all(&mut self, mut moves: Vec<(Place, Source)>) {
        moves.retain(|&(to, from)| from != Source::Place(to));
        while let Some(&(blocked, _)) = moves.first() {
            match moves.iter().position(|&(to, _)| moves.iter().all(|other| other.1 != Source::Place(to))) {
                Some(index) => {
                    let (to, from) = moves.swap_remove(index);
                    self.copy(to, from);
                }
                None => {
                    let spare = Place::Slot(self.allocation.frame_size as u16);
                    self.copy(spare, Source::Place(blocked));
                    moves
                        .iter_mut()
                        .filter(|it| it.1 == Source::Place(blocked))
                        .for_each(|it| it.1 = Source::Place(spare));
                }
            }
        }
    }
}
