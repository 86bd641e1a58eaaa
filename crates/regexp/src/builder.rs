//! Appends instructions, putting off two things for as long as it can: moving the position, and pushing a choice.
//!
//! While both are put off, a failing test jumps straight to the next alternative and never touches the stack.
//! Nothing is outstanding at a label.

use std::collections::HashMap;

use crate::charset::CharSet;
use crate::program::{BACKTRACK, Instruction, Op, Register, Set, SetId};

#[derive(Clone, Copy)]
pub struct Label(u32);

impl Label {
    pub const BACKTRACK: Label = Label(0);
}

pub struct Builder {
    instructions: Vec<Instruction>,
    labels: Vec<u32>,
    sets: HashMap<CharSet, SetId>,
    switches: Vec<[Label; 256]>,
    /// How far the logical position is from the machine's.
    offset: i32,
    /// Where a test goes when it fails.
    failure: Label,
    /// Whether `failure` must be pushed before the machine's state changes, or may be forgotten.
    owes_choice: bool,
}

impl Builder {
    pub fn new() -> Builder {
        Builder {
            instructions: vec![Instruction { op: Op::Backtrack, target: 0 }],
            labels: vec![BACKTRACK as u32],
            sets: HashMap::new(),
            switches: Vec::new(),
            offset: 0,
            failure: Label::BACKTRACK,
            owes_choice: false,
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.flush();
        self.labels[label.0 as usize] = self.instructions.len() as u32;
    }

    pub fn set(&mut self, members: &CharSet) -> SetId {
        self.sets.get(members).copied().unwrap_or_else(|| {
            let id = SetId(self.sets.len() as u32);
            self.sets.insert(members.clone(), id);
            id
        })
    }

    fn append(&mut self, op: Op, target: Label) {
        self.instructions.push(Instruction { op, target: target.0 });
    }

    pub fn flush(&mut self) {
        let failure = std::mem::replace(&mut self.failure, Label::BACKTRACK);
        if std::mem::take(&mut self.owes_choice) {
            self.append(Op::Choice, failure);
        }
        match std::mem::take(&mut self.offset) {
            0 => {}
            offset => self.append(Op::Advance(offset), Label::BACKTRACK),
        }
    }

    /// Sends failures to `alternative`: all of them if `lasting`, otherwise those of the tests that come first.
    pub fn fall_back_to(&mut self, alternative: Label, lasting: bool) {
        self.flush();
        (self.failure, self.owes_choice) = (alternative, lasting);
    }

    /// Appends an instruction that changes the machine's state, and backtracks if it fails.
    pub fn emit(&mut self, op: Op) {
        self.branch(op, Label::BACKTRACK);
    }

    pub fn branch(&mut self, op: Op, target: Label) {
        self.flush();
        self.append(op, target);
    }

    pub fn switch(&mut self, table: [Label; 256], at_end: Label) {
        self.branch(Op::Switch(self.switches.len() as u32), at_end);
        self.switches.push(table);
    }

    /// Appends a test that carries its own offset.
    pub fn test(&mut self, op: Op) {
        self.append(op, self.failure);
    }

    /// Appends a test of the current position.
    pub fn test_here(&mut self, op: Op) {
        if self.offset != 0 {
            self.flush();
        }
        self.test(op);
    }

    /// Moves over `distance` code units after checking that they exist, and returns the offset of the lowest.
    pub fn consume(&mut self, distance: i32) -> i32 {
        self.offset += distance;
        self.test(Op::Require(self.offset));
        self.offset - distance.max(0)
    }

    /// The register must be one that a failure need not restore, or that has been preserved.
    pub fn store_position(&mut self, register: Register) {
        self.append(Op::StorePosition { register, offset: self.offset }, Label::BACKTRACK);
    }

    pub fn finish(mut self) -> (Vec<Instruction>, Vec<Set>, Vec<[u32; 256]>) {
        for instruction in &mut self.instructions {
            instruction.target = self.labels[instruction.target as usize];
        }
        let mut sets: Vec<_> = self.sets.into_iter().collect();
        sets.sort_unstable_by_key(|(_, id)| id.0);
        let sets = sets.into_iter().map(|(members, _)| Set::new(members)).collect();
        let switches = self.switches.iter().map(|table| table.map(|label| self.labels[label.0 as usize])).collect();
        (self.instructions, sets, switches)
    }
}
