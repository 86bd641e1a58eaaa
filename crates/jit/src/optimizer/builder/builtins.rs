//! Builtins that are done in line. If a guess about their arguments has failed before, they are just called.

use smallblock_masm::{Assembler, Condition, FloatCondition, RoundingMode};
use smallblock_vm::library::{Builtin, QuickFn};
use smallblock_vm::{Function, Kind, Value};

use super::Builder;
use super::calls::Invocation;
use super::elements::IN_BOUNDS;
use super::objects::LARGEST_INLINE_CELL;
use super::properties::STRING_LENGTH;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{FloatFunction, IntOperator, Operation, Operator, Representation, Test};
use crate::optimizer::types::Type;

impl Builder<'_> {
    /// Lowers a plain call to a function that is not a script's, or else returns false, having done nothing.
    pub(super) fn builtin(&mut self, function: Function, call: &Invocation) -> bool {
        let Some((native, arguments)) = function.as_native().zip(call.arguments.as_deref()) else { return false };
        if function.data().realm != self.activation.data.realm {
            return false;
        }
        let (this, failures) = (call.this, self.failures());
        match (native.id, arguments) {
            (Builtin::FunctionCall, _) if self.graph[this].ty == Type::CALLABLE || failures == 0 => {
                self.guard(Test::Is(Type::CALLABLE), &[this], true);
                let (receiver, rest) =
                    arguments.split_first().map_or((self.constant(Value::UNDEFINED), &[][..]), |it| (*it.0, it.1));
                self.invoke(
                    Invocation { callee: this, this: receiver, arguments: Some(rest.to_vec()), ..call.clone() },
                    None,
                );
            }
            (Builtin::Invoke, &[callee, this, ref rest @ ..]) => {
                self.invoke(Invocation { callee, this, arguments: Some(rest.to_vec()), ..call.clone() }, None)
            }
            (Builtin::BoundFunction, _) => {
                const MOST_CAPTURES: usize = 16;
                let is_simple = |it: &smallblock_vm::Record| {
                    it.length() <= MOST_CAPTURES && it.get(0).kind() == Some(Kind::Function)
                };
                let Some(captures) = function.captures().filter(is_simple) else { return false };
                let bindings = captures.iter().map(|value| self.constant(value)).collect();
                self.invoke_bound(bindings, call.clone());
            }
            (Builtin::StringCharCodeAt | Builtin::StringCharAt | Builtin::StringCodePointAt, _) if self.may_guess() => {
                let index = arguments.first().copied().unwrap_or_else(|| self.graph.int(0));
                self.string_unit(native.id, this, index);
            }
            (Builtin::ArrayPop, _) if self.may_guess() => self.pop(this),
            _ if failures > 0 => return false,
            (Builtin::ArrayLoop(method), _) => return self.array_loop(method, call, arguments),
            (Builtin::FunctionBind, _) => return self.bind(this, arguments),
            (Builtin::StringStartsWith | Builtin::StringEndsWith, &[affix])
                if self.has_affix(native.id, this, affix) => {}
            (Builtin::CreateElement, &[array, index, value]) => self.create_element([array, index, value]),
            (Builtin::DataViewGet(element), &[index, ref rest @ ..])
                if self.data_view(element, [this, index], None, rest.first().copied()) => {}
            (Builtin::DataViewSet(element), &[index, value, ref rest @ ..])
                if self.data_view(element, [this, index], Some(value), rest.first().copied()) => {}
            (Builtin::ArrayIsArray, &[value]) => {
                if self.when(Test::Is(Type::ARRAY), &[value], true, |this| this.complete_with_value(Value::TRUE)) {
                    self.unless_proxy(value);
                }
            }
            (Builtin::FunctionApply, &[receiver, list]) if self.known_elements(list).is_some() => {
                self.guard(Test::Is(Type::CALLABLE), &[this], true);
                self.invoke(
                    Invocation { callee: this, this: receiver, arguments: self.known_elements(list), ..call.clone() },
                    None,
                );
            }
            (Builtin::FunctionApply, &[receiver, list]) => {
                self.guard(Test::Is(Type::CALLABLE), &[this], true);
                self.guard(Test::Is(Type::ARRAY), &[list], true);
                self.apply(this, receiver, list);
            }
            (Builtin::ArrayConstructor, &[length]) => self.array_of_length(length),
            (Builtin::ArrayConstructor, _) if arguments.len() <= LARGEST_INLINE_CELL => {
                self.complete_with(|this| this.new_array(arguments))
            }
            (Builtin::ArrayAt, &[index]) => self.element_at(this, index),
            (Builtin::ArrayPush, [_, ..]) if self.assume(self.vm.no_prototype_elements) => self.push(this, arguments),
            (Builtin::StringFromCharCode, &[code]) => self.complete_with(|this| {
                let (code, mask) = (this.truncate(code), this.graph.int(u16::MAX.into()));
                let unit = this.wrapping(IntOperator::And, code, mask);
                this.add(Operation::Character, &[unit], Representation::Tagged, Type::STRING)
            }),
            (Builtin::IsNaN, &[value]) => {
                let number = self.float(value);
                self.complete_with_test(Test::Float(FloatCondition::Unordered), &[number, number], true);
            }
            (Builtin::MathRound, &[value])
                if self.graph[value].representation != Representation::Int32 && can_round() =>
            {
                self.round(value)
            }
            _ => {
                let Some(result) = self.math(native.id, native.on_number, arguments).or_else(|| {
                    self.quick(native.quick?, if native.is_quick_given_callee { call.callee } else { this }, arguments)
                }) else {
                    return false;
                };
                self.complete(result);
            }
        }
        true
    }

    fn quick(&mut self, function: QuickFn, this: NodeId, arguments: &[NodeId]) -> Option<NodeId> {
        let mut inputs = [this, self.constant(Value::UNDEFINED), self.constant(Value::UNDEFINED)];
        inputs.get_mut(1..=arguments.len())?.copy_from_slice(arguments);
        Some(self.call_quickly(function as usize, &inputs, Type::VISIBLE))
    }

    /// `Array.isArray` of what is no array.
    fn unless_proxy(&mut self, value: NodeId) {
        if self.when(Test::Is(Type::CELL), &[value], false, |this| this.complete_with_value(Value::FALSE)) {
            self.guard(Test::Kind(Kind::Proxy), &[value], false);
            self.complete_with_value(Value::FALSE);
        }
    }

    fn string_unit(&mut self, id: Builtin, string: NodeId, index: NodeId) {
        self.guard(Test::Is(Type::STRING), &[string], true);
        let (index, length) = (self.int(index), self.load_int(string, STRING_LENGTH));
        let outside = match id {
            Builtin::StringCharCodeAt => Value::NAN,
            Builtin::StringCharAt => smallblock_vm::JsString::empty().into(),
            _ => Value::UNDEFINED,
        };
        // A NaN would make every unit a double, so it is tagged, and left out until it has happened.
        if self.failures() == 0 && id != Builtin::StringCharAt {
            self.guard(IN_BOUNDS, &[index, length], true);
        } else {
            let outside = self.graph.constant(outside.bits(), Representation::Tagged, Type::of(outside));
            if !self.when(IN_BOUNDS, &[index, length], false, |this| this.complete(outside)) {
                return;
            }
        }
        let unit = self.number(Operation::CodeUnit, &[string, index], Representation::Int32);
        if id == Builtin::StringCodePointAt {
            let first_surrogate = self.graph.int(0xd800);
            self.guard(IN_BOUNDS, &[unit, first_surrogate], true);
        }
        self.complete_with(|this| {
            if id == Builtin::StringCharAt {
                this.add(Operation::Character, &[unit], Representation::Tagged, Type::STRING)
            } else {
                unit
            }
        });
    }

    /// `startsWith` or `endsWith`, for a short constant. False, having done nothing, for any other affix.
    fn has_affix(&mut self, id: Builtin, string: NodeId, affix: NodeId) -> bool {
        const LONGEST: usize = 8;
        let Some(affix) = self.value_of(affix).and_then(Value::as_string).filter(|it| it.len() <= LONGEST) else {
            return false;
        };
        self.guard(Test::Is(Type::STRING), &[string], true);
        let (length, needed) = (self.load_int(string, STRING_LENGTH), self.graph.int(affix.len() as i32));
        let refuse = |this: &mut Self| this.complete_with_value(Value::FALSE);
        let mut may_match = self.when(Test::Int(Condition::Less), &[length, needed], true, refuse);
        for (offset, expected) in (0..).zip(affix.to_utf16()) {
            if may_match {
                let [offset, expected] = [offset, expected.into()].map(|it| self.graph.int(it));
                let start = match id {
                    Builtin::StringEndsWith => self.wrapping(IntOperator::Subtract, length, needed),
                    _ => self.graph.int(0),
                };
                let index = self.wrapping(IntOperator::Add, start, offset);
                let unit = self.number(Operation::CodeUnit, &[string, index], Representation::Int32);
                may_match = self.when(Test::Int(Condition::Equal), &[unit, expected], false, refuse);
            }
        }
        if may_match {
            self.complete_with_value(Value::TRUE);
        }
        true
    }

    fn apply_float(&mut self, function: FloatFunction, value: NodeId) -> NodeId {
        let number = self.float(value);
        self.number(Operation::FloatFunction(function), &[number], Representation::Float)
    }

    /// Rounds up, and steps back if that went more than a half.
    fn round(&mut self, value: NodeId) {
        let (number, [half, one]) = (self.float(value), [0.5, 1.0].map(|it| self.graph.float(it)));
        let above = self.apply_float(FloatFunction::Round(RoundingMode::Ceil), number);
        let [midpoint, below] = [half, one]
            .map(|step| self.number(Operation::Float(Operator::Subtract), &[above, step], Representation::Float));
        if self.when(Test::Float(FloatCondition::Greater), &[midpoint, number], true, |this| this.complete(below)) {
            self.complete(above);
        }
    }

    fn math(
        &mut self,
        id: Builtin,
        on_number: Option<extern "C" fn(f64) -> f64>,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        let are_ints = arguments.iter().all(|&it| self.graph[it].representation == Representation::Int32);
        let rounding = |mode| FloatFunction::Round(mode);
        Some(match (id, arguments) {
            (Builtin::MathFloor | Builtin::MathCeil | Builtin::MathRound | Builtin::MathTrunc, &[value])
                if are_ints =>
            {
                value
            }
            (Builtin::MathFloor, &[value]) if can_round() => self.apply_float(rounding(RoundingMode::Floor), value),
            (Builtin::MathCeil, &[value]) if can_round() => self.apply_float(rounding(RoundingMode::Ceil), value),
            (Builtin::MathTrunc, &[value]) if can_round() => self.apply_float(rounding(RoundingMode::Truncate), value),
            (Builtin::MathAbs, &[value]) if are_ints => {
                let zero = self.graph.int(0);
                let negated =
                    self.number(Operation::Checked(Operator::Subtract), &[zero, value], Representation::Int32);
                self.wrapping(IntOperator::Max, value, negated)
            }
            (Builtin::MathAbs, &[value]) => self.apply_float(FloatFunction::Abs, value),
            (Builtin::MathSqrt, &[value]) => self.apply_float(FloatFunction::Sqrt, value),
            (Builtin::MathFround, &[value]) => self.apply_float(FloatFunction::ToFloat32, value),
            (Builtin::MathMin | Builtin::MathMax, [first, rest @ ..]) if are_ints => {
                let operator = if id == Builtin::MathMin { IntOperator::Min } else { IntOperator::Max };
                rest.iter().fold(*first, |best, &next| self.wrapping(operator, best, next))
            }
            (Builtin::MathMin | Builtin::MathMax, [first, rest @ ..]) => {
                rest.iter().fold(self.float(*first), |best, &next| {
                    let (next, operator) =
                        (self.float(next), if id == Builtin::MathMin { Operator::Min } else { Operator::Max });
                    self.number(Operation::Float(operator), &[best, next], Representation::Float)
                })
            }
            (Builtin::MathPow, &[base, exponent]) => {
                let operands = [base, exponent].map(|it| self.float(it));
                self.power(operands)
            }
            (Builtin::MathImul, &[left, right]) => {
                let (left, right) = (self.truncate(left), self.truncate(right));
                self.wrapping(IntOperator::Multiply, left, right)
            }
            (Builtin::MathClz32, &[value]) => {
                let int = self.truncate(value);
                self.number(Operation::LeadingZeros, &[int], Representation::Int32)
            }
            (_, &[value]) => {
                let (function, number) = (on_number? as usize, self.float(value));
                self.number(Operation::FloatCall(function), &[number], Representation::Float)
            }
            _ => return None,
        })
    }
}

fn can_round() -> bool {
    Assembler::new().has_float_round()
}
