//! BigInts as 64-bit integers.

use smallblock_masm::Condition::{Above, AboveOrEqual, Equal, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use smallblock_masm::Width::{W8, W32, W64};
use smallblock_vm::Kind;
use smallblock_vm::bigint::BigInt;
use smallblock_vm::operators::Arithmetic;

use super::Emitter;
use crate::convention::at;
use crate::optimizer::allocator::Run;

impl<'a> Emitter<'a> {
    pub(super) fn unbox_bigint(&mut self, run: &'a Run) {
        let (long, value, exit, done) = (run.result().general(), run.general(0), self.exit(run), self.masm.label());
        self.masm.branch_cell(false, value, exit);
        self.masm.branch_kind(false, value, Kind::BigInt, exit);
        self.masm.load(W32, long, at(value, BigInt::LENGTH));
        self.masm.branch(W32, Above, long, 1, exit);
        self.masm.branch(W32, Equal, long, 0, done);
        self.masm.load(W64, long, at(value, BigInt::DIGITS));
        self.masm.branch(W64, Less, long, 0, exit);
        self.masm.branch(W8, Equal, at(value, BigInt::IS_NEGATIVE), 0, done);
        self.masm.neg(W64, long, long);
        self.masm.bind(done);
    }

    pub(super) fn box_bigint(&mut self, run: &'a Run) {
        let (cell, long, magnitude) = (run.result().general(), run.general(0), run.temporaries[0].general());
        let ([header, ..], positive) = (BigInt::words_of(0), self.masm.label());
        self.allocate(run, cell, size_of_val(&BigInt::words_of(0)));
        self.masm.store(W64, at(cell, 0), header);
        self.masm.set(W64, NotEqual, magnitude, long, 0);
        self.masm.store(W32, at(cell, BigInt::LENGTH), magnitude);
        self.masm.mov(W64, magnitude, long);
        self.masm.branch(W64, GreaterOrEqual, long, 0, positive);
        self.masm.neg(W64, magnitude, long);
        self.masm.store(W8, at(cell, BigInt::IS_NEGATIVE), 1);
        self.masm.bind(positive);
        self.masm.store(W64, at(cell, BigInt::DIGITS), magnitude);
    }

    pub(super) fn long(&mut self, run: &'a Run, operator: Arithmetic) {
        let (result, left, right, exit) = (run.result().general(), run.general(0), run.general(1), self.exit(run));
        let masm = &mut self.masm;
        match operator {
            Arithmetic::Add => masm.add64_overflow(result, left, right, exit),
            Arithmetic::Subtract => masm.sub64_overflow(result, left, right, exit),
            Arithmetic::Multiply => masm.mul64_overflow(result, left, right, exit),
            Arithmetic::BitAnd => masm.and(W64, result, left, right),
            Arithmetic::BitOr => masm.or(W64, result, left, right),
            Arithmetic::BitXor => masm.xor(W64, result, left, right),
            Arithmetic::Divide | Arithmetic::Remainder => {
                masm.branch(W64, LessOrEqual, right, 0, exit);
                let is_quotient = operator == Arithmetic::Divide;
                masm.div_rem(W64, true, [is_quotient.then_some(result), (!is_quotient).then_some(result)], left, right);
            }
            Arithmetic::ShiftRight => {
                masm.branch(W64, AboveOrEqual, right, 64, exit);
                masm.sar(W64, result, left, right);
            }
            Arithmetic::ShiftLeft => {
                let undone = run.temporaries[0].general();
                masm.branch(W64, AboveOrEqual, right, 64, exit);
                masm.shl(W64, result, left, right);
                masm.sar(W64, undone, result, right);
                masm.branch(W64, NotEqual, undone, left, exit);
            }
            Arithmetic::Exponentiate | Arithmetic::ShiftRightUnsigned => masm.jump(exit),
        }
    }
}
