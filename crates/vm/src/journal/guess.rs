//! Works out which guess has failed, from an instruction's operands and the feedback that the optimizer read.
//!
//! An exit rebuilds the frame before the interpreter runs the instruction, so the feedback does not yet cover the operands.

use smallblock_bytecode::{Feedback, Instruction, Offset, Opcode, Operand, Place};

use super::catalogue::Catalogue;
use super::records::{Guess, Sample};
use super::values::{function_name, sample};
use crate::cache::{ElementSite, Plan, Seen};
use crate::feedback::{CallSite, Types};
use crate::frame::Frame;
use crate::typed_array::TypedArray;
use crate::{Function, Kind, PropertyKey, ShapeId, Value, Vm};

const TYPE_NAMES: [(Types, &str); 5] = [
    (Types::DOUBLE, "numbers"),
    (Types::STRING, "strings"),
    (Types::BIGINT, "BigInts"),
    (Types::IDENTITY, "objects"),
    (Types::ODDBALL, "booleans, null or undefined"),
];

struct Inquiry<'a> {
    catalogue: &'a mut Catalogue,
    vm: &'a Vm,
    opcode: Opcode,
    operands: Vec<Value>,
    arguments: Vec<Value>,
}

/// `frame` is about to start the instruction at its site.
pub(super) fn failed_in(catalogue: &mut Catalogue, vm: &Vm, frame: Frame) -> Guess {
    let data = frame.data();
    let (instruction, vector) = (data.code().instruction_at(Offset(frame.site())).0, data.vector.get());
    let mut inquiry =
        Inquiry { catalogue, vm, opcode: instruction.opcode(), operands: Vec::new(), arguments: Vec::new() };
    let mut feedback = None;
    instruction.visit(&mut |operand| match operand {
        Operand::Source(source) => inquiry.operands.push(match source.place() {
            Place::Register(register) => frame.get(register),
            Place::Constant(index) => data.constant(index),
        }),
        Operand::Window(window) => inquiry.arguments.extend(window.arguments().iter().map(|it| frame.get(it))),
        Operand::Feedback { first, words } => feedback = Some((first, words)),
        _ => {}
    });
    let guess = feedback.and_then(|(first, words)| match (words, instruction) {
        (_, Instruction::IteratorOpen(_)) => Some(Guess::Iterated { got: inquiry.sample(inquiry.operands[0]) }),
        (1, _) => inquiry.operator(vector.types(Feedback(first))),
        (2, Instruction::InstanceOf(_)) => inquiry.call(vector.call(Feedback(first)), inquiry.operands[1]),
        (2, _) => inquiry.call(vector.call(Feedback(first)), inquiry.operands[0]),
        (4, _) => inquiry.property(vector.property(Feedback(first)).get()),
        _ => inquiry.element(vector.element(Feedback(first))),
    });
    // Code for the one closure of a function tests the callee before its first instruction.
    let is_other_closure = frame.site() == 0 && data.closure_count.get() > 1;
    guess.or(is_other_closure.then_some(Guess::OneClosure)).unwrap_or_else(|| {
        let visible = inquiry.samples(&inquiry.operands.clone()).into_iter().filter(|it| *it != Sample::Internal);
        Guess::Other { operands: visible.collect() }
    })
}

impl Inquiry<'_> {
    fn sample(&mut self, value: Value) -> Sample {
        sample(self.catalogue, self.vm, value)
    }

    fn samples(&mut self, values: &[Value]) -> Vec<Sample> {
        values.iter().map(|&value| self.sample(value)).collect()
    }

    fn is_among(&self, first: Opcode, last: Opcode) -> bool {
        (first as u16..=last as u16).contains(&(self.opcode as u16))
    }

    fn operator(&mut self, seen: Types) -> Option<Guess> {
        let is_comparison = self.is_among(Opcode::JumpIfEqual, Opcode::JumpIfGreaterOrEqual);
        if !is_comparison && !self.is_among(Opcode::Add, Opcode::ToThis) {
            return None;
        }
        // Baseline code records int32s for an addition, but not for most operators.
        if self.opcode == Opcode::Add && seen.is_empty() {
            return Some(Guess::Unreached);
        }
        let allowed = seen | if seen.difference(Types::OVERFLOW).is_empty() { Types::INT } else { Types::empty() };
        let allowed = allowed | if seen.contains(Types::DOUBLE) { Types::INT } else { Types::empty() };
        let is_new = |value: &&Value| !allowed.contains(Types::of(**value));
        let mut new = self.operands.iter().filter(is_new);
        if let Some(&value) = new.clone().find(|value| value.as_exact_int().is_none()).or_else(|| new.next()) {
            let integers = (allowed.contains(Types::INT) && !allowed.contains(Types::DOUBLE)).then_some("integers");
            let others = TYPE_NAMES.iter().filter(|it| allowed.contains(it.0)).map(|it| it.1);
            return Some(Guess::Types {
                expected: integers.into_iter().chain(others).collect(),
                got: self.sample(value),
            });
        }
        let are_ints = self.operands.iter().all(|value| value.as_exact_int().is_some());
        (are_ints && !seen.contains(Types::OVERFLOW) && self.is_among(Opcode::Add, Opcode::Decrement))
            .then(|| Guess::IntegerResult { operands: self.samples(&self.operands.clone()) })
    }

    fn call(&mut self, site: &CallSite, callee: Value) -> Option<Guess> {
        let target = site.target.get()?;
        let (expected, function) = (function_name(target)?, callee.cast::<Function>());
        if target != callee && function.is_none_or(|function| target != function.data().into()) {
            return Some(Guess::Callee { expected, got: self.sample(callee) });
        }
        (function?.info().is_none() && self.opcode != Opcode::InstanceOf)
            .then(|| Guess::Arguments { callee: expected, got: self.samples(&self.arguments.clone()) })
    }

    fn property(&mut self, first: Plan) -> Option<Guess> {
        let receiver = self.operands[0];
        let mut expected = Vec::from_iter(first.chain().map(|plan| self.catalogue.shape(self.vm, plan.shape)));
        expected.reverse();
        let shape = receiver.as_object().map(|object| Sample::Object(self.catalogue.shape(self.vm, object.shape())));
        (!expected.is_empty() && first.chain().all(|plan| plan.shape != ShapeId::of(receiver)))
            .then(|| Guess::Shapes { expected, got: shape.unwrap_or_else(|| self.sample(receiver)) })
    }

    fn element(&mut self, site: &ElementSite) -> Option<Guess> {
        let (receiver, key, seen) = (self.operands[0], self.operands[1], site.seen.get());
        if let Some(name) = site.key.get().filter(|_| seen == Seen::NAME) {
            let expected = Some(format!("{:#}", PropertyKey::from_raw(name)));
            return if key == name {
                self.property(site.plan.get())
            } else {
                Some(Guess::Key { expected, got: self.sample(key) })
            };
        }
        let Some(index) = key.as_exact_int() else { return Some(Guess::Key { expected: None, got: self.sample(key) }) };
        let kinds = [(Seen::ARRAY, Kind::Array), (Seen::STRING, Kind::String), (Seen::OBJECT, Kind::Object)];
        let kinds = kinds.into_iter().filter(|it| seen.contains(it.0)).map(|it| it.1).chain(site.typed_kinds());
        let kinds = Vec::from_iter(kinds.chain(site.has_arguments.get().then_some(Kind::Arguments)));
        if !receiver.kind().is_some_and(|kind| kinds.contains(&kind)) {
            let expected = kinds.iter().map(|kind| format!("{kind:?}")).collect();
            return (!kinds.is_empty()).then(|| Guess::Indexed { expected, got: self.sample(receiver) });
        }
        let (length, element) = match (receiver.cast::<TypedArray>(), receiver.as_string()) {
            (Some(typed), _) => (typed.length(), None),
            (_, Some(string)) => (string.len(), None),
            _ => {
                let elements = receiver.as_object()?.elements();
                let element = elements.and_then(|elements| elements.element(index as usize));
                (elements.map_or(0, |it| it.length() as usize), Some(element))
            }
        };
        if index as usize >= length || element == Some(None) {
            return Some(Guess::Present { index, length });
        }
        let value = self.operands.get(2).copied().or(element.flatten())?;
        Some(Guess::Element { got: self.sample(value) })
    }
}
