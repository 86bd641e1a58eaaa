//! Tests. Each jumps to a label if its answer is the given one, and otherwise falls through.

use smallblock_masm::Condition::{AboveOrEqual, Below, BelowOrEqual, Equal, NotEqual};
use smallblock_masm::Width::{W8, W32, W64};
use smallblock_masm::{Address, Condition, Gpr, Label};
use smallblock_vm::cell::Header;
use smallblock_vm::{JsString, Kind, Value, Vm};

use super::Emitter;
use crate::convention::address_of;
use crate::convention::{NUMBER_TAG, VM, at, bits};
use crate::optimizer::allocator::Run;
use crate::optimizer::operation::Test;
use crate::optimizer::types::Type;
use crate::runtime;

fn when(answer: bool, condition: Condition) -> Condition {
    if answer { condition } else { condition.negate() }
}

impl<'a> Emitter<'a> {
    pub(super) fn test(&mut self, run: &'a Run, test: Test, answer: bool, target: Label) {
        let next = self.masm.label();
        let (yes, no) = if answer { (target, next) } else { (next, target) };
        let known = self.graph[run.node].ty;
        match test {
            Test::Int(condition) => {
                let (left, right) = (self.operand(run, 0), self.operand(run, 1));
                self.masm.branch(W32, when(answer, condition), left, right, target);
            }
            Test::Long(condition) => {
                self.masm.branch(W64, when(answer, condition), run.general(0), run.general(1), target)
            }
            Test::Same => {
                let (left, right) = (self.operand(run, 0), self.operand(run, 1));
                self.masm.branch(W64, when(answer, Equal), left, right, target);
            }
            Test::Float(condition) => self.masm.branch_float(
                if answer { condition } else { condition.negate() },
                run.float(0),
                run.float(1),
                target,
            ),
            Test::Is(set) => self.is_of_type(run.general(0), set & known, known, answer, [target, next]),
            Test::Shapes(set) => {
                let (shape, shapes) = (at(run.general(0), Header::SHAPE), self.graph.shapes(set));
                for (index, id) in shapes.iter().enumerate() {
                    let (condition, label) =
                        if index + 1 < shapes.len() { (Equal, yes) } else { (when(answer, Equal), target) };
                    self.masm.branch(W32, condition, shape, id.0, label);
                }
            }
            Test::Present => self.masm.branch_value(!answer, run.general(0), Value::HOLE, target),
            Test::NotNull => self.masm.branch(W64, when(answer, NotEqual), run.general(0), 0, target),
            Test::Kind(kind) => self.masm.branch_kind(answer, run.general(0), kind, target),
            Test::Lacks(flags) => {
                self.masm.branch_test(W8, answer, at(run.general(0), Header::FLAGS), u32::from(flags), target)
            }
            Test::Truthy => self.is_truthy(run, known, answer, [yes, no]),
            Test::StrictEqual => self.are_equal(run, known, answer, [yes, no]),
            Test::Inherits => self.inherits(run, answer, [yes, no]),
        }
        self.masm.bind(next);
    }

    /// Tests one part of `wanted` after another.
    fn is_of_type(&mut self, value: Gpr, mut wanted: Type, mut known: Type, answer: bool, [target, next]: [Label; 2]) {
        let rest = known - wanted;
        if wanted.is_empty() {
            if !answer {
                self.masm.jump(target);
            }
            return;
        }
        if rest.is_empty()
            || rest.bits().count_ones() == 1
                && !rest.intersects(Type::OTHER_OBJECT | Type::INTERNAL)
                && wanted.bits().count_ones() > 1
        {
            return self.is_of_type(value, rest, known, !answer, [target, next]);
        }
        let (yes, no, kind) =
            (if answer { target } else { next }, if answer { next } else { target }, at(value, Header::KIND));
        // Whether to branch on a match, and where, for the part that is about to be tested.
        let mut part = |part: Type| {
            let is_wanted = wanted.intersects(part) && wanted.contains(part & known);
            is_wanted.then(|| {
                (wanted, known) = (wanted - part, known - part);
                if wanted.is_empty() { (answer, target) } else { (true, yes) }
            })
        };
        for (ty, constant) in Type::SINGLETONS {
            part(ty).inspect(|&(matches, label)| self.masm.branch_value(matches, value, constant, label));
        }
        part(Type::NUMBER).inspect(|&(matches, label)| self.masm.branch_number(matches, value, label));
        let may_be_other = !Type::CELL.contains(rest);
        if let Some((matches, label)) = part(Type::CELL) {
            return self.masm.branch_cell(matches, value, label);
        }
        let mut ranges = Vec::new();
        for (ty, condition, first) in [
            (Type::OBJECT, AboveOrEqual, Kind::Object),
            (Type::CALLABLE, AboveOrEqual, Kind::FIRST_CALLABLE),
            (Type::ARRAY | Type::OTHER_OBJECT, Below, Kind::FIRST_CALLABLE),
            (Type::ARRAY, Equal, Kind::Array),
            (Type::STRING, Equal, Kind::String),
            (Type::SYMBOL, Equal, Kind::Symbol),
            (Type::BIGINT, Equal, Kind::BigInt),
        ] {
            ranges
                .extend(part(ty).map(|(matches, label)| (when(matches, condition), condition == Below, first, label)));
        }
        debug_assert!(wanted.is_empty(), "no test for {wanted:?}");
        if !ranges.is_empty() && may_be_other {
            self.masm.branch_cell(false, value, no);
        }
        for (condition, has_floor, first, label) in ranges {
            if has_floor {
                self.masm.branch(W8, Below, kind, Kind::Object as u32, no);
            }
            self.masm.branch(W8, condition, kind, first as u32, label);
        }
    }

    fn is_truthy(&mut self, run: &'a Run, known: Type, answer: bool, [yes, no]: [Label; 2]) {
        let (value, temporary, target) = (run.general(0), run.temporaries[0].general(), if answer { yes } else { no });
        if Type::ODDBALL.contains(known) {
            return self.masm.branch_value(answer, value, Value::TRUE, target);
        }
        let slow = self.rarely(move |this| {
            this.call_within(run, address_of!(runtime::to_boolean), Some(temporary), &[value.into()]);
            this.masm.branch(W32, NotEqual, temporary, 0, yes);
            this.masm.jump(no);
        });
        let other_cell = self.rarely(move |this| {
            this.masm.branch_kind(false, value, Kind::String, slow);
            this.masm.branch(W32, NotEqual, at(value, JsString::LENGTH), 0, yes);
            this.masm.jump(no);
        });
        let number = self.rarely(move |this| {
            let double = this.masm.label();
            this.masm.branch_int(false, value, double);
            this.masm.branch(W32, NotEqual, value, 0, yes);
            this.masm.jump(no);
            // Without its sign, and less one, a double is below infinity unless it is zero or NaN.
            this.masm.bind(double);
            this.masm.add(W64, temporary, value, NUMBER_TAG);
            this.masm.shl(W64, temporary, temporary, 1);
            this.masm.sub(W64, temporary, temporary, 1);
            this.masm.branch(W64, Below, temporary, f64::INFINITY.to_bits() << 1, yes);
            this.masm.jump(no);
        });
        if known.contains(Type::TRUE) {
            self.masm.branch_value(true, value, Value::TRUE, yes);
        }
        self.masm.branch(W64, BelowOrEqual, value, bits(Value::UNDEFINED), no);
        self.masm.branch_number(true, value, number);
        self.masm.branch(W8, Below, at(value, Header::KIND), Kind::Object as u32, other_cell);
        if answer {
            self.masm.jump(yes);
        }
    }

    fn are_equal(&mut self, run: &'a Run, known: Type, answer: bool, [yes, no]: [Label; 2]) {
        let (left, right, temporary) = (run.general(0), run.general(1), run.temporaries[0].general());
        let common = known & self.graph[run.inputs[1].value].ty;
        if Type::UNIQUE.contains(common) {
            return self.masm.branch(W64, when(answer, Equal), left, right, if answer { yes } else { no });
        }
        let slow = self.rarely(move |this| {
            this.call_within(run, address_of!(runtime::strict_equals), Some(temporary), &[left.into(), right.into()]);
            this.masm.branch(W32, NotEqual, temporary, 0, yes);
            this.masm.jump(no);
        });
        if common.contains(Type::NUMBER) {
            let numbers = self.rarely(move |this| {
                this.masm.branch_number(false, right, no);
                this.masm.and(W64, temporary, left, right);
                this.masm.branch_int(false, temporary, slow);
                this.masm.branch(W32, Equal, left, right, yes);
                this.masm.jump(no);
            });
            self.masm.branch_number(true, left, numbers);
        }
        self.masm.branch(W64, Equal, left, right, yes);
        if common.intersects(Type::STRING | Type::BIGINT) {
            self.masm.or(W64, temporary, left, right);
            self.masm.branch_cell(false, temporary, no);
            if common.contains(Type::BIGINT) {
                self.masm.branch_kind(true, left, Kind::BigInt, slow);
            }
            self.masm.branch_kind(false, left, Kind::String, no);
            // Whatever the right is, a mistake here only takes the slow path.
            self.masm.load(W8, temporary, at(left, Header::FLAGS));
            self.masm.and(W32, temporary, temporary, u32::from(JsString::ATOM));
            self.masm.branch_test(W8, false, at(right, Header::FLAGS), temporary, no);
            self.masm.load(W32, temporary, at(left, JsString::LENGTH));
            self.masm.branch(W32, Equal, temporary, at(right, JsString::LENGTH), slow);
        }
        if !answer {
            self.masm.jump(no);
        }
    }

    fn inherits(&mut self, run: &'a Run, answer: bool, [yes, no]: [Label; 2]) {
        let ([object, prototype, table], exit) =
            ([0, 1, 2].map(|index| run.temporaries[index].general()), self.exit(run));
        self.masm.mov(W64, prototype, run.general(0));
        self.masm.load(W64, table, at(VM, Vm::PROTOTYPE_TABLE));
        let next = self.masm.here();
        self.masm.mov(W64, object, prototype);
        self.masm.load(W32, prototype, at(object, Header::SHAPE));
        self.masm.load(W64, prototype, Address::indexed(table, prototype, 3, 0));
        self.masm.branch(W64, Equal, prototype, run.general(1), yes);
        self.masm.branch_value(false, prototype, Value::NULL, next);
        // The shape of a proxy, like that of a primitive, has no prototype.
        self.masm.branch_kind(true, object, Kind::Proxy, exit);
        self.masm.branch_kind(true, object, Kind::CallableProxy, exit);
        if !answer {
            self.masm.jump(no);
        }
    }
}
