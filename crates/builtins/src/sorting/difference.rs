//! Comparison functions that only subtract: `(a, b) => a - b`, or the same of one property, either way round.
//!
//! While every operand is a number other than NaN, calling one has no effect and gives the order of the numbers. So each
//! operand is read once, and the function is never called.

use smallblock_bytecode::opcode::{GetElement, GetProperty, Subtract};
use smallblock_bytecode::{Constant, FunctionCode, FunctionKind, Instruction, Place, Register, Source};
use smallblock_vm::{Array, Completion, Function, List, PropertyKey, Value, Vm, gc, names};

use super::keys;

/// In bytes. A longer function is not compiled just to be looked at.
const LONGEST_SOURCE: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Itself,
    Property(PropertyKey),
}

#[derive(Clone, Copy)]
pub struct Difference {
    operand: Operand,
    pub is_descending: bool,
}

impl Difference {
    pub fn of(vm: &mut Vm, comparator: Value) -> Option<Self> {
        let function = comparator.cast::<Function>()?;
        let info = function.info().filter(|info| info.span.len() <= LONGEST_SOURCE)?;
        let is_plain = matches!(info.kind, FunctionKind::Normal | FunctionKind::Arrow | FunctionKind::Method);
        if !is_plain || info.is_async || info.is_generator {
            return None;
        }
        let code = info.compiled().or_else(|| info.code(vm.compile_options()).ok())?;
        if code.parameter_count != 2 {
            return None;
        }
        let mut instructions = code.instructions().map(|(_, instruction)| instruction);
        let (operand, sources, subtraction) = match instructions.next()? {
            Instruction::Subtract(Subtract(it)) => (Operand::Itself, [it.left, it.right], it),
            first => {
                let (left, right) = (Load::of(vm, code, first)?, Load::of(vm, code, instructions.next()?)?);
                let Instruction::Subtract(Subtract(it)) = instructions.next()? else { return None };
                let is_of_both = [it.left, it.right] == [left.result, right.result] && left.result != right.result;
                if !is_of_both || left.key != right.key || left.result == right.object {
                    return None;
                }
                (Operand::Property(left.key), [left.object, right.object], it)
            }
        };
        let Instruction::Return(returned) = instructions.next()? else { return None };
        let [a, b] = [0, 1].map(|index| Source::from(Register::FIRST_ARGUMENT.plus(index)));
        let is_difference = returned.value == subtraction.destination.0.into() && [[a, b], [b, a]].contains(&sources);
        is_difference.then_some(Self { operand, is_descending: sources[0] == b })
    }

    pub fn is_of_the_values(self) -> bool {
        self.operand == Operand::Itself
    }

    /// `None` unless it is a number that can be had without running a script.
    #[inline(always)]
    fn operand_of(self, vm: &mut Vm, value: Value) -> Option<f64> {
        let Operand::Property(key) = self.operand else { return value.as_number() };
        match (key.as_index(), value.as_string()) {
            (Some(index), _) => value.cast::<Array>()?.element(index as usize)?.as_number(),
            (_, Some(text)) => (key == names::length()).then(|| text.len() as f64),
            _ => value.as_object()?.value().peek(vm, key)?.as_number(),
        }
    }

    /// Returns false, with the list as it was, if the function has to be called after all.
    pub fn sort(self, vm: &mut Vm, list: &mut List) -> Completion<bool> {
        gc::afford(vm, list.len() * (size_of::<u128>() + size_of::<Value>()))?;
        let mut order = keys::Order::new();
        order.reserve_exact(list.len());
        for (index, &value) in list.iter().enumerate() {
            vm.poll()?;
            let Some(number) = self.operand_of(vm, value).filter(|number| !number.is_nan()) else { return Ok(false) };
            // Adding zero makes the two zeros one.
            let bits = (if self.is_descending { -number } else { number } + 0.0).to_bits();
            let rank = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
            order.push(u128::from(rank) << 64 | index as u128);
        }
        keys::sort_ranked(vm, &mut order)?;
        keys::arrange(list, &order);
        Ok(true)
    }
}

/// An instruction that reads a property with a constant key.
struct Load {
    result: Source,
    object: Source,
    key: PropertyKey,
}

impl Load {
    fn of(vm: &mut Vm, code: &FunctionCode, instruction: Instruction) -> Option<Self> {
        let (destination, object, constant) = match instruction {
            Instruction::GetProperty(GetProperty(load)) => (load.destination, load.object, load.name),
            Instruction::GetElement(GetElement(load)) => match load.key.place() {
                Place::Constant(constant) => (load.destination, load.object, constant),
                Place::Register(_) => return None,
            },
            _ => return None,
        };
        let key = match code.constants[constant.0 as usize] {
            Constant::String(ref name) => PropertyKey::from_chars(vm, name.into()),
            Constant::Number(index) if f64::from(index as u16) == index => PropertyKey::from_index(index as u32),
            _ => return None,
        };
        Some(Self { result: destination.0.into(), object, key })
    }
}
