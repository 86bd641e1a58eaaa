//! Leaving optimized code: rebuilds the interpreter's frames from an exit's description, and continues in them.

#![expect(unsafe_code)]

use std::mem::offset_of;
use std::rc::Rc;

use smallblock_bytecode::{Offset, Register};
use smallblock_masm::{Fpr, Gpr};
use smallblock_vm::bigint::BigInt;
use smallblock_vm::cell::Header;
use smallblock_vm::frame::{Activation, Frame};
use smallblock_vm::gc::Tracer;
use smallblock_vm::interpreter::{self, Outcome};
use smallblock_vm::record::Payload;
use smallblock_vm::{Array, Kind, Value, Vm};

use crate::code::{Body, MachineCode, References};
use crate::convention::RESULT;
use crate::optimizer::{Exit, ExitKind, Exits, Place, Recipe, SavedFrame};
use crate::{invalidation, trace};

/// The machine's registers at an exit.
#[derive(Default)]
#[repr(C)]
pub struct Registers {
    general: [u64; 16],
    floats: [u64; 15],
}

impl Registers {
    pub fn offset_of_general(register: Gpr) -> usize {
        offset_of!(Self, general) + register.index() * 8
    }

    pub fn offset_of_float(register: Fpr) -> usize {
        offset_of!(Self, floats) + register.index() * 8
    }
}

/// Follows an exit's recipes, in order.
struct Reader<'a> {
    exits: &'a Exits,
    recipes: std::slice::Iter<'a, Recipe>,
    places: std::slice::Iter<'a, Place>,
    frame: Frame,
    /// With these, removed objects are made. Without, they read as `undefined`.
    machine: Option<(&'a mut Vm, &'a Registers)>,
    /// The removed objects so far, each with its header.
    objects: Vec<(u64, u64)>,
    /// The header of the value that was read last, if that is a removed object.
    last_header: Option<u64>,
}

impl<'a> Reader<'a> {
    fn new(exits: &'a Exits, exit: Exit, frame: Frame, machine: Option<(&'a mut Vm, &'a Registers)>) -> Self {
        let (recipes, places) =
            (exits.recipes[exit.recipes as usize..].iter(), exits.places[exit.places as usize..].iter());
        Self { exits, recipes, places, frame, machine, objects: Vec::new(), last_header: None }
    }

    fn raw(&mut self) -> u64 {
        let registers = self.machine.as_ref().map(|machine| machine.1);
        match *self.places.next().expect("each leaf has a place") {
            Place::Slot(slot) => self.frame.word(slot.into()),
            Place::General(general) => registers.map_or(0, |it| it.general[general.index()]),
            Place::Float(float) => registers.map_or(0, |it| it.floats[float.index()]),
        }
    }

    fn number(&mut self) -> f64 {
        self.value().as_number().unwrap_or(f64::NAN)
    }

    fn word(&mut self) -> u64 {
        self.last_header = None;
        match *self.recipes.next().expect("each value has a recipe") {
            Recipe::Tagged => self.raw(),
            Recipe::Int32 => Value::int(self.raw() as i32).bits(),
            Recipe::Float => Value::number(f64::from_bits(self.raw())).bits(),
            Recipe::Constant(index) => self.exits.constants[usize::from(index)],
            Recipe::Unsigned => Value::from(self.number() as i32 as u32).bits(),
            Recipe::Sum => Value::number(self.number() + self.number()).bits(),
            Recipe::Difference => Value::number(self.number() - self.number()).bits(),
            Recipe::BigInt => {
                let words = BigInt::words_of(self.word() as i64);
                self.machine.as_mut().map_or(Value::UNDEFINED.bits(), |machine| allocate(machine.0, &words))
            }
            Recipe::Again(index) => self.object(index.into()),
            Recipe::Object { words } => self.make(words, allocate),
            Recipe::Array { words } => self.make(words, allocate_array),
        }
    }

    fn make(&mut self, words: u16, allocate: fn(&mut Vm, &[u64]) -> u64) -> u64 {
        let words: Vec<u64> = (0..words).map(|_| self.word()).collect();
        let object = self.machine.as_mut().map_or(Value::UNDEFINED.bits(), |machine| allocate(machine.0, &words));
        self.objects.push((object, words[0]));
        self.object(self.objects.len() - 1)
    }

    fn object(&mut self, index: usize) -> u64 {
        let (object, header) = self.objects[index];
        self.last_header = Some(header);
        object
    }

    fn value(&mut self) -> Value {
        // SAFETY: only the words of an object may be other than values, and nothing has been collected since the exit.
        unsafe { Value::from_bits(self.word()) }
    }

    /// An inlined call's callee, `this`, `new.target` if it has one, and its arguments if it keeps them.
    fn call(&mut self, body: Body) -> Vec<Value> {
        let count =
            2 + usize::from(body.is_construct) + if body.data.keeps_arguments.get() { body.argument_count } else { 0 };
        (0..count).map(|_| self.value()).collect()
    }

    fn registers(&mut self, body: Body, frame: SavedFrame) -> Vec<(Register, Value)> {
        body.data.saved_registers(frame.offset, frame.is_in_call).map(|register| (register, self.value())).collect()
    }

    fn all(mut self, saved: &[(Body, SavedFrame)]) -> Contents {
        let read = |(depth, &(body, frame)): (usize, &(Body, SavedFrame))| {
            ((depth > 0).then(|| self.call(body)), self.registers(body, frame))
        };
        saved.iter().rev().enumerate().map(read).collect()
    }
}

/// For each function of an optimized frame, outermost first: its call if that is inlined, and its registers.
type Contents = Vec<(Option<Vec<Value>>, Vec<(Register, Value)>)>;

/// The frames that a debugger has looked into, each with its site. Their removed objects exist, and must not be made again.
#[derive(Default)]
struct Inspected(Vec<(Frame, u32, Contents)>);

impl Payload for Inspected {
    fn trace(&self, tracer: &mut Tracer) {
        for (call, registers) in self.0.iter().flat_map(|entry| &entry.2) {
            call.iter().flatten().chain(registers.iter().map(|it| &it.1)).for_each(|&value| tracer.visit(value));
        }
    }
}

impl Inspected {
    /// For a frame that is leaving its code, as those above it have.
    fn take(&mut self, frame: Frame, site: u32) -> Option<Contents> {
        let gone = Vec::from_iter(self.0.extract_if(.., |entry| entry.0.0 >= frame.0));
        gone.into_iter().find(|entry| (entry.0, entry.1) == (frame, site)).map(|entry| entry.2)
    }
}

pub fn registers(vm: &mut Vm, frame: Frame, depth: usize) -> &mut [(Register, Value)] {
    let site = frame.site();
    let known = vm.extension::<Inspected>().0.iter().position(|entry| (entry.0, entry.1) == (frame, site));
    let index = known.unwrap_or_else(|| {
        // During a call, nothing is in the machine's registers.
        let ((exits, references), machine) = (tables(frame, site), Registers::default());
        let exit = exits.at(site);
        let saved = saved_frames(&exits, &references, exit);
        let contents = Reader::new(&exits, exit, frame, Some((vm, &machine))).all(&saved);
        let inspected = &mut vm.extension::<Inspected>().0;
        inspected.push((frame, site, contents));
        inspected.len() - 1
    });
    vm.extension::<Inspected>().0[index].2.iter_mut().nth_back(depth).map_or(&mut [], |function| &mut function.1)
}

/// Innermost first.
fn saved_frames(exits: &Exits, references: &References, exit: Exit) -> Vec<(Body, SavedFrame)> {
    exits.frames_of(exit).map(|it| (references.bodies[usize::from(it.body)], it)).collect()
}

/// A small cell with these words. Does not collect, since the values read so far are in no root.
fn allocate(vm: &mut Vm, words: &[u64]) -> u64 {
    let address = vm.heap.allocate(size_of_val(words)).expect("small allocations do not fail");
    // SAFETY: the memory is fresh and of that size.
    unsafe { std::ptr::copy_nonoverlapping(words.as_ptr(), address as *mut u64, words.len()) };
    address as u64
}

/// `words` are the header and the elements.
fn allocate_array(vm: &mut Vm, words: &[u64]) -> u64 {
    let (length, capacity) = (words.len() - 1, Array::rounded_capacity(words.len() - 1));
    let mut storage = vec![Value::HOLE.bits(); capacity + 1];
    storage[0] = Header::new(Kind::Storage, 0, 0).bits();
    storage[1..=length].copy_from_slice(&words[1..]);
    let mut array = [0; Array::SIZE / 8];
    array[0] = words[0];
    array[Array::DATA / 8] = allocate(vm, &storage) + size_of::<Header>() as u64;
    for (offset, count) in [(Array::LENGTH, length), (Array::CAPACITY, capacity)] {
        array[offset / 8] |= (count as u64) << (offset % 8 * 8);
    }
    allocate(vm, &array)
}

fn tables(frame: Frame, site: u32) -> (Rc<Exits>, Rc<References>) {
    MachineCode::of(&frame.data(), |code| {
        let code = code.running(site);
        (code.exits.clone(), code.references.clone())
    })
}

pub extern "C" fn deoptimize(vm: &mut Vm, frame: Frame, site: u32, registers: &Registers) -> Outcome {
    let (innermost, start) = match rebuild(vm, frame, site, registers) {
        Some(rebuilt) => rebuilt,
        None => return Outcome::finished(Err(vm.pending_throw())),
    };
    let start = start.ok_or_else(|| vm.pending_throw());
    interpreter::run(vm, innermost, frame, start)
}

/// The innermost of the new frames, and where it continues unless a throw is in flight. `None` for a throw that none catches.
fn rebuild(vm: &mut Vm, root: Frame, site: u32, registers: &Registers) -> Option<(Frame, Option<Offset>)> {
    let (exits, references) = tables(root, site);
    let exit = exits.at(site);
    let saved = saved_frames(&exits, &references, exit);
    let result = Some(registers.general[RESULT.index()]).filter(|_| exit.kind == ExitKind::AfterCall);
    let is_caught = saved.iter().any(|(body, frame)| body.data.code().handler_for(frame.offset).is_some());
    if result == Some(0) && !is_caught && !vm.options.debuggable {
        return None;
    }

    // The new frames overlap the old one, so everything is read before anything is written.
    let inspected = vm.options.debuggable.then(|| vm.extension::<Inspected>().take(root, site)).flatten();
    let contents = inspected.unwrap_or_else(|| Reader::new(&exits, exit, root, Some((vm, registers))).all(&saved));

    let mut frame = root;
    for (&(body, saved), (call, values)) in saved.iter().rev().zip(contents) {
        if let Some(call) = call {
            let arguments = &call[2 + usize::from(body.is_construct)..];
            let base = frame.at(frame.data().code().register_count.into());
            arguments.iter().enumerate().for_each(|(index, &value)| base.set_slot(index, value));
            let inlined = base.at(arguments.len());
            inlined.begin(frame, call[0], call[1], body.argument_count, body.is_construct.then(|| call[2]));
            frame = inlined;
        }
        values.into_iter().for_each(|(register, value)| frame.set(register, value));
        frame.set_site(saved.offset.0);
    }
    vm.top_frame = frame;

    if matches!(exit.kind, ExitKind::Guess | ExitKind::Unexplored | ExitKind::Forced) {
        trace::exited(vm, root, site, exit.kind);
        invalidation::guess_failed(vm, root.data(), site);
    }
    let start = match result {
        None => Some(Offset(frame.site())),
        // SAFETY: a call returns a value or zero.
        Some(bits) => (bits != 0).then(|| interpreter::complete(frame, unsafe { Value::from_bits(bits) })),
    };
    Some((frame, start))
}

/// Reads what `Reader::call` does.
fn inlined_activation(vm: &Vm, reader: &mut Reader, body: Body, offset: Offset) -> Activation {
    let function = reader.value().cast().expect("the callee of a frame that makes a call is never removed");
    let this = reader.value().present().unwrap_or(Value::UNDEFINED);
    let prototype = reader.last_header.map(|header| vm.shapes.prototype(Header::shape_in(header)));
    let is_construct = body.is_construct.then(|| reader.value()).is_some();
    let arguments = body.data.keeps_arguments.get().then(|| (0..body.argument_count).map(|_| reader.value()).collect());
    let (this, is_this_removed) = (prototype.unwrap_or(this), prototype.is_some());
    Activation { function, this, is_this_removed, offset: Some(offset), is_construct, arguments }
}

pub fn activations(vm: &Vm, frame: Frame) -> Vec<Activation> {
    let (exits, references) = tables(frame, frame.site());
    let exit = exits.at(frame.site());
    let mut reader = Reader::new(&exits, exit, frame, None);
    let (mut saved, mut activations): (Vec<SavedFrame>, _) = (exits.frames_of(exit).collect(), Vec::new());
    while let Some(next) = saved.pop() {
        let body = references.bodies[usize::from(next.body)];
        activations.push(if activations.is_empty() {
            frame.activation(Some(next.offset))
        } else {
            inlined_activation(vm, &mut reader, body, next.offset)
        });
        if !saved.is_empty() {
            reader.registers(body, next);
        }
    }
    activations.reverse();
    activations
}
