//! The machine code that a function owns, and what its optimized code has taught.

#![expect(unsafe_code)]

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use smallblock_bytecode::Offset;
use smallblock_masm::CodeBlock;
use smallblock_vm::cell::Gc;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::gc::Tracer;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::record::Payload;
use smallblock_vm::{ShapeId, Value};

use crate::optimizer::Exits;

pub struct Baseline {
    pub block: CodeBlock,
    pub entries: Box<[(Offset, u32)]>,
}

impl Baseline {
    pub fn address_of(&self, offset: Offset) -> Option<usize> {
        let index = self.entries.binary_search_by_key(&offset, |entry| entry.0).ok()?;
        Some(self.block.address() + self.entries[index].1 as usize)
    }
}

/// A function whose body is part of some optimized code.
#[derive(Clone, Copy)]
pub struct Body {
    pub data: Gc<FunctionData>,
    /// For an inlined call.
    pub argument_count: usize,
    pub is_construct: bool,
}

/// A fact that optimized code relies on without checking it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dependency {
    pub cell: PropertyCell,
    /// What the cell holds, if that is relied on and not only that the cell lives.
    pub value: Option<Value>,
}

impl Dependency {
    pub fn holds(self) -> bool {
        !self.cell.is_dead() && self.value.is_none_or(|value| self.cell.is_constant() && self.cell.value() == value)
    }
}

/// What one compilation has taken from the heap. It stays on the main thread, and keeps all of that alive.
#[derive(Default)]
pub struct References {
    /// The compiled function comes first.
    pub bodies: Vec<Body>,
    pub values: Vec<Value>,
    pub shapes: Vec<ShapeId>,
    pub dependencies: Vec<Dependency>,
}

impl References {
    pub fn cells(&self) -> impl Iterator<Item = Value> {
        let bodies = self.bodies.iter().map(|body| body.data.into());
        self.values.iter().copied().chain(bodies).chain(self.dependencies.iter().map(|it| it.cell.into()))
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.cells().for_each(|value| tracer.visit(value));
        self.shapes.iter().for_each(|&shape| tracer.visit_shape(shape));
    }
}

/// Tells a function's compilations apart in the sites of its frames.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Serial(u32);

impl Serial {
    /// A site is the flag for optimized code, a serial number, and the index of an exit.
    pub const EXIT_BITS: u32 = 20;

    pub fn first_site(self) -> u32 {
        Frame::OPTIMIZED_SITE | self.0 << Self::EXIT_BITS
    }

    pub fn owns(self, site: u32) -> bool {
        site >> Self::EXIT_BITS == self.first_site() >> Self::EXIT_BITS
    }

    pub fn next(self) -> Self {
        Self((self.0 + 1) % (Frame::OPTIMIZED_SITE >> Self::EXIT_BITS))
    }
}

pub struct Optimized {
    pub block: CodeBlock,
    pub serial: Serial,
    /// Where it takes over a frame; `None` if it runs the function from its start.
    pub start: Option<Offset>,
    /// Where code that already has the frame current jumps to.
    pub takeover: usize,
    /// The branches after its calls, which invalidation makes unconditional.
    pub lazy_branches: Box<[usize]>,
    pub exits: Rc<Exits>,
    pub references: Rc<References>,
    /// The exits that failed guesses have taken.
    pub taken: Vec<u32>,
    /// Once false, the code is kept only while a frame may return into it.
    pub is_valid: bool,
}

#[derive(Default)]
pub struct MachineCode {
    pub baseline: Option<Baseline>,
    pub optimized: Vec<Optimized>,
    pub is_compiling: bool,
    pub last_serial: Serial,
    /// How much of its optimized code has been thrown away.
    pub discarded: u32,
    /// How much of that was for reaching an instruction that had never run.
    pub surprises: u32,
    /// How often its loops have been hot where no optimized code starts, since some last did.
    pub missed_entries: u32,
    /// One entry for each time that a guess at an instruction has cost optimized code, in whichever function it was inlined.
    pub failures: Vec<Offset>,
}

struct Shared(RefCell<MachineCode>);

impl Payload for Shared {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().optimized.iter().for_each(|code| code.references.trace(tracer));
    }
}

impl MachineCode {
    /// `work` must not allocate in the heap.
    pub fn of<R>(data: &FunctionData, work: impl FnOnce(&mut Self) -> R) -> R {
        let payload: &dyn Any = &**data.machine_code.get_or_init(|| Box::new(Shared(RefCell::default())));
        debug_assert!(payload.is::<Shared>());
        // SAFETY: only this function fills the field in.
        let shared = unsafe { &*std::ptr::from_ref(payload).cast::<Shared>() };
        work(&mut shared.0.borrow_mut())
    }

    pub fn starting_at(&self, start: Option<Offset>) -> Option<&Optimized> {
        self.optimized.iter().find(|code| code.is_valid && code.start == start)
    }

    /// The code that a frame with this site is running.
    pub fn running(&mut self, site: u32) -> &mut Optimized {
        self.optimized.iter_mut().find(|code| code.serial.owns(site)).expect("code outlives its frames")
    }
}
