//! A function's state in one heap, which all closures made at one site share: linked constants, feedback, machine code.

#![expect(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::mem::offset_of;
use std::sync::Arc;

use smallblock_bytecode::{
    Constant, ConstantIndex, FunctionCode, FunctionInfo, FunctionKind, Liveness, Offset, Register, RegisterSet,
};

use super::Function;
use crate::bigint::BigInt;
use crate::cell::{CellType, Field, Gc, Header, Kind};
use crate::coroutine::Suspensions;
use crate::feedback::Vector;
use crate::gc::{self, Tracer};
use crate::object::Array;
use crate::realm::{Intrinsic, Realm};
use crate::record::Payload;
use crate::shape::{Mode, ShapeId};
use crate::string::JsString;
use crate::tiers::{INTERPRET_STUB, NATIVE_STUB, Tier};
use crate::{Completion, Value, Vm, journal, script};

/// What the compilers keep for a function. It is traced in full collections only.
pub type MachineCode = Box<dyn Payload>;

/// How much running earns baseline code. A call costs `CALL_COST`, and a loop iteration one.
const WARM_UP_BUDGET: i32 = 160;

#[repr(C)]
pub struct FunctionData {
    header: Header,
    /// What machine code calls.
    pub entry: Cell<usize>,
    /// Null until the function is linked.
    pub vector: Cell<Vector>,
    /// Running spends this. What happens when it runs out depends on the tier.
    pub budget: Cell<i32>,
    /// How often the function has been entered below the optimizer.
    pub calls: Cell<u32>,
    /// How many registers a frame may use, in any tier. Zero for a native function.
    pub extent: Cell<u32>,
    pub words: Cell<*const u16>,
    pub parameter_count: Cell<u16>,
    pub keeps_arguments: Cell<bool>,
    /// The tier of `entry`.
    pub tier: Cell<Tier>,
    /// Saturates.
    pub closure_count: Cell<u8>,
    pub is_strict: bool,
    pub is_derived: bool,
    is_constructor: bool,
    pub realm: Realm,
    closure_shape: ShapeId,
    storage: Field<Option<Gc<Header>>>,
    /// `None` for the one that a realm's native functions share.
    pub info: Option<Arc<FunctionInfo>>,
    liveness: OnceCell<Box<Liveness>>,
    suspensions: OnceCell<Box<Suspensions>>,
    pub machine_code: OnceCell<MachineCode>,
}

// SAFETY: `repr(C)` with a header first, and the only layout of its kind.
unsafe impl CellType for FunctionData {
    #[inline(always)]
    fn has_kind(kind: Kind) -> bool {
        kind == Kind::FunctionData
    }
}

impl FunctionData {
    pub const ENTRY: usize = offset_of!(Self, entry);
    pub const VECTOR: usize = offset_of!(Self, vector);
    pub const BUDGET: usize = offset_of!(Self, budget);
    pub const CALLS: usize = offset_of!(Self, calls);
    pub const CALL_COST: i32 = 16;

    /// For a script function of the current realm.
    pub fn new(vm: &mut Vm, info: Arc<FunctionInfo>) -> Gc<Self> {
        script::hold(vm, &info.source);
        let prototype = vm.intrinsic(match (info.is_async, info.is_generator) {
            (false, false) => Intrinsic::FunctionPrototype,
            (false, true) => Intrinsic::GeneratorFunctionPrototype,
            (true, false) => Intrinsic::AsyncFunctionPrototype,
            (true, true) => Intrinsic::AsyncGeneratorFunctionPrototype,
        });
        let shape = Function::bare_shape(vm, Kind::Function, prototype.into(), Mode::Unmaterialized);
        Self::allocate(vm, vm.realm(), shape, Some(info))
    }

    pub(crate) fn allocate(
        vm: &mut Vm,
        realm: Realm,
        closure_shape: ShapeId,
        info: Option<Arc<FunctionInfo>>,
    ) -> Gc<Self> {
        let kind = info.as_ref().filter(|info| !info.is_async && !info.is_generator).map(|info| info.kind);
        vm.shape_in_use = closure_shape;
        let data = Self {
            header: Header::new(Kind::FunctionData, 0, 0),
            entry: Cell::new(Self::first_entry(vm, info.is_some())),
            vector: Cell::new(Vector::NONE),
            budget: Cell::new(if vm.options.stress_jit || vm.options.stress_deopt { 0 } else { WARM_UP_BUDGET }),
            calls: Cell::new(0),
            extent: Cell::new(0),
            words: Cell::new(std::ptr::null()),
            parameter_count: Cell::new(0),
            keeps_arguments: Cell::new(false),
            tier: Cell::new(Tier::Interpreter),
            closure_count: Cell::new(0),
            is_strict: info.as_ref().is_none_or(|info| info.is_strict),
            is_derived: kind == Some(FunctionKind::DerivedConstructor),
            is_constructor: matches!(
                kind,
                Some(FunctionKind::Normal | FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
            ),
            realm,
            closure_shape,
            storage: Field::new(None),
            info,
            liveness: OnceCell::new(),
            suspensions: OnceCell::new(),
            machine_code: OnceCell::new(),
        };
        let data = gc::allocate(vm, data, 0);
        vm.collector.finalize_later(data.header());
        data
    }

    pub(crate) fn first_entry(vm: &Vm, is_script: bool) -> usize {
        vm.stubs[if is_script { INTERPRET_STUB } else { NATIVE_STUB }]
    }

    /// The header that each closure starts with.
    #[inline]
    pub fn closure_header(&self) -> Header {
        Function::header(Kind::Function, self.closure_shape, self.is_constructor)
    }

    #[inline(always)]
    pub fn is_linked(&self) -> bool {
        !self.words.get().is_null()
    }

    /// The bytecode of a linked function.
    #[inline]
    pub fn code(&self) -> &FunctionCode {
        self.info.as_ref().and_then(|info| info.compiled()).expect("a function is linked before it runs")
    }

    #[inline]
    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Box::new(Liveness::of(self.code())))
    }

    #[inline(always)]
    pub fn constant(&self, index: ConstantIndex) -> Value {
        self.vector.get().constant(index)
    }

    /// The registers that the interpreter needs to start the instruction at `offset`, or else to finish it or catch its throw.
    pub fn saved_registers(&self, offset: Offset, is_in_call: bool) -> impl Iterator<Item = Register> {
        let (code, liveness) = (self.code(), self.liveness());
        let mut overwritten = None;
        let [next, target, handler] = if is_in_call {
            let (instruction, next) = code.instruction_at(offset);
            overwritten = instruction.destination();
            [instruction.falls_through().then_some(next), instruction.target(), code.handler_for(offset)]
                .map(|it| Some(liveness.before(it?)))
        } else {
            [Some(liveness.before(offset)), None, None]
        };
        liveness.before(offset).iter().filter(move |&register| {
            let has = |set: Option<RegisterSet>| set.is_some_and(|set| set.contains(register));
            overwritten != Some(register) && has(next) || has(target) || has(handler) || code.debug.is_some()
        })
    }

    #[inline(always)]
    pub fn suspensions(&self) -> &Suspensions {
        self.suspensions.get_or_init(|| Box::new(Suspensions::of(self)))
    }

    /// To be called when the machine code that takes over after a `Suspend` changes.
    pub fn forget_resumptions(&self) {
        self.suspensions.get().inspect(|it| it.forget_entries());
    }

    /// Gets the bytecode, generating it if no isolate has, and makes its constants and feedback in this heap.
    #[cold]
    pub fn link(vm: &mut Vm, data: Gc<Self>) -> Completion<()> {
        let Some(info) = &data.info else { return Ok(()) };
        let code = script::code(vm, info)?;
        let (constants, feedback) = (code.constants.len(), code.feedback_words as usize);
        let storage = gc::allocate(vm, Header::new(Kind::Storage, constants as u32, 0), (constants + feedback) * 8);
        data.write_some(vm, &data.storage, storage);
        let vector = Vector(storage.tail::<u64>().wrapping_add(constants));
        data.vector.set(vector);
        for (index, constant) in code.constants.iter().enumerate() {
            let value = link_constant(vm, constant)?;
            vector.set_constant(ConstantIndex(index as u32), value);
            gc::barrier(vm, data.header(), value);
        }
        data.extent.set(code.register_count.into());
        data.parameter_count.set(code.parameter_count);
        data.keeps_arguments.set(code.keeps_arguments);
        data.words.set(code.words.as_ptr());
        vm.counters.functions_linked += 1;
        journal::record(vm, |it, vm| it.linked(vm, &data));
        if code.debug.is_some() {
            crate::debugger::arm(vm, data);
        }
        Ok(())
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(self.realm);
        tracer.visit_shape(self.closure_shape);
        if let Some(storage) = self.storage.get() {
            tracer.visit_leaf(storage);
            self.vector.get().trace_constants(storage.word.get() as usize, tracer);
        }
        if tracer.marks_old() {
            self.trace_feedback(tracer);
        }
    }

    /// Whatever is stored in feedback or machine code is kept until the next collection, so minor ones skip this.
    fn trace_feedback(&self, tracer: &mut Tracer) {
        if self.is_linked() {
            self.vector.get().trace_feedback(self.code(), tracer);
        }
        self.machine_code.get().inspect(|code| code.trace(tracer));
    }

    pub(crate) fn finalize(vm: &mut Vm, data: Gc<Self>) {
        vm.tiers.filter(|_| data.machine_code.get().is_some()).inspect(|tiers| (tiers.release)(vm, data));
        data.info.as_ref().inspect(|info| script::release(vm, &info.source));
        // SAFETY: the cell is dead, and is finalized once.
        unsafe { std::ptr::drop_in_place(data.address() as *mut Self) };
    }
}

fn link_constant(vm: &mut Vm, constant: &Constant) -> Completion {
    Ok(match constant {
        // The instructions that use these two read them from the bytecode.
        Constant::Undefined | Constant::Keys(_) | Constant::Template { .. } => Value::UNDEFINED,
        Constant::Null => Value::NULL,
        Constant::Hole => Value::HOLE,
        Constant::Boolean(value) => (*value).into(),
        Constant::Number(value) => (*value).into(),
        Constant::String(text) => JsString::atom(vm, text.into()).into(),
        Constant::BigInt { digits, radix } => BigInt::from_literal(vm, digits, *radix)?.into(),
        Constant::Array(elements) => {
            let array = Array::new(vm);
            array.reserve(vm, elements.len())?;
            for element in elements {
                let value = link_constant(vm, element)?;
                array.push(vm, value)?;
            }
            array.into()
        }
    })
}
