//! The x86-64 assembler. Its operations are in three families: integer, control and float.
//!
//! Code is position-independent, and emitted bytes never move, so an offset is final when read.

mod control;
mod encoder;
mod float;
mod integer;
pub mod registers;

use std::collections::BTreeMap;

pub(crate) use control::force_branch;
use encoder::{Alu, Encoder, Place};

use crate::operand::{Gpr, Label, Operand, Width};

/// The alignment of installed code, and so the most that [`Assembler::align`] can promise.
pub(crate) const CODE_ALIGNMENT: usize = 32;

#[derive(Clone, Copy, Default)]
struct Extensions {
    avx: bool,
    bmi2: bool,
    lzcnt: bool,
    sse41: bool,
}

/// Out-of-line code that reverses an overflowed operation on its way to `target`.
struct Undo {
    entry: Label,
    inverse: Alu,
    register: Gpr,
    operand: Operand,
    target: Label,
}

/// Collects one piece of machine code.
///
/// A 32-bit operation ignores the upper halves of its inputs and clears that of its result.
pub struct Assembler {
    code: Encoder,
    extensions: Extensions,
    undos: Vec<Undo>,
    constants: BTreeMap<u64, Label>,
    tables: Vec<(Label, Box<[Label]>)>,
}

impl Default for Assembler {
    fn default() -> Self {
        Self::new()
    }
}

impl Assembler {
    /// An assembler for the CPU that this process runs on.
    pub fn new() -> Self {
        let extensions = Extensions {
            avx: is_x86_feature_detected!("avx"),
            bmi2: is_x86_feature_detected!("bmi2"),
            lzcnt: is_x86_feature_detected!("lzcnt"),
            sse41: is_x86_feature_detected!("sse4.1"),
        };
        Self { extensions, ..Self::without_extensions() }
    }

    /// An assembler that uses only what every CPU of the architecture has.
    pub fn without_extensions() -> Self {
        Self {
            code: Encoder::new(),
            extensions: Extensions::default(),
            undos: Vec::new(),
            constants: BTreeMap::new(),
            tables: Vec::new(),
        }
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.code.label()
    }

    /// Puts `label` at the current offset. A label is bound once.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.code.bind(label);
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.code.offset()
    }

    /// Pads with instructions that do nothing, up to a multiple of `alignment` (at most 32).
    pub fn align(&mut self, alignment: usize) {
        assert!(alignment.is_power_of_two() && alignment <= CODE_ALIGNMENT);
        self.code.align(alignment);
    }

    /// Appends the out-of-line code and data, and resolves the labels.
    ///
    /// # Panics
    /// If a label was used and never bound.
    pub fn finish(mut self) -> Vec<u8> {
        for undo in std::mem::take(&mut self.undos) {
            self.bind(undo.entry);
            self.alu(undo.inverse, Width::W32, Place::Register(undo.register.0), undo.operand);
            self.jump(undo.target);
        }
        if !self.constants.is_empty() || !self.tables.is_empty() {
            // Keeps the CPU from running ahead into data after an indirect jump.
            self.trap();
        }
        for (bits, label) in self.constants {
            // Bitwise SSE instructions read 16 aligned bytes.
            self.code.align(16);
            self.code.bind(label);
            self.code.put(bits, 8);
            self.code.put(0, 8);
        }
        for (label, targets) in self.tables {
            self.code.align(8);
            self.code.bind(label);
            for target in targets {
                let target = self.code.label_offset(target).expect("a jump table names an unbound label");
                self.code.put(target.wrapping_sub(self.code.offset()) as u64, 8);
            }
        }
        self.code.finish()
    }
}
