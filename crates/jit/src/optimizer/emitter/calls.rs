//! Calls to scripts, caches, handlers and Rust. Each may overwrite every register.

use smallblock_bytecode::Register;
use smallblock_masm::Condition::{Equal, NotEqual};
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, FLOAT_ARGUMENTS};
use smallblock_masm::{Address, Gpr, Label};
use smallblock_vm::Vm;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;

use super::moves::Source;
use super::{Emitter, place_of};
use crate::convention::{DATA, FRAME, NEW_FRAME, RESULT, SPARE, VM, at, slot};
use crate::optimizer::Place;
use crate::optimizer::allocator::{Run, registers_in};
use crate::optimizer::operation::Operation;
use crate::stubs::{KEY, MODE, RECEIVER, SITE, VALUE};

impl Emitter<'_> {
    fn pass(&mut self, run: &Run, places: impl IntoIterator<Item = Place>) {
        self.move_all(places.into_iter().zip(run.inputs.iter().map(|&input| self.source(input))).collect());
    }

    pub(super) fn call(&mut self, run: &Run, operation: Operation) {
        if let Operation::FloatCall(function) = operation {
            self.pass(run, FLOAT_ARGUMENTS.map(Place::Float));
            // For the profiler.
            self.masm.store(W64, at(VM, Vm::TOP_FRAME), FRAME);
            return self.masm.call(function);
        }
        let (exit, site) = self.exit_with_site(run);
        self.masm.set_site(site);
        match operation {
            Operation::Call { data, is_construct, forwards } => {
                self.call_function(run, data, is_construct, forwards, exit)
            }
            Operation::Cache { stub, site, mode } => {
                self.pass(run, [RECEIVER, KEY, VALUE].map(Place::General));
                self.masm.mov(W64, SITE, site);
                mode.inspect(|&mode| self.masm.mov(W32, MODE, mode as u32));
                self.masm.call_stub(stub);
            }
            Operation::Runtime { function, completes } => {
                self.pass(run, ARGUMENTS[1..].iter().copied().map(Place::General));
                self.masm.store(W64, at(VM, Vm::TOP_FRAME), FRAME);
                self.masm.call_rust(function);
                if !completes {
                    return self.masm.branch(W64, Equal, RESULT, 0, exit);
                }
            }
            Operation::Handler(index) => {
                // The handler sees a frame that is real only where its operands are.
                let call = &self.graph.handlers[index as usize];
                let [lowest, highest] =
                    [call.registers.iter().min(), call.registers.iter().max()].map(|it| usize::from(*it.unwrap_or(&0)));
                let window = self.window(highest - lowest + 1);
                call.registers.iter().enumerate().for_each(|(input, &register)| {
                    self.store_slot(window + usize::from(register) - lowest, run, input)
                });
                self.masm.mov(W64, ARGUMENTS[1], FRAME);
                self.masm.lea(ARGUMENTS[2], slot(window).offset(-8 * lowest as i32));
                self.masm.mov(W64, ARGUMENTS[3], call.data);
                self.masm.mov(W32, ARGUMENTS[4], call.offset.0);
                self.masm.call_rust(call.function);
            }
            _ => unreachable!("{operation:?} is no call"),
        }
        self.lazy_branches.push(self.masm.patchable_branch_if_zero(RESULT, exit));
    }

    fn call_function(&mut self, run: &Run, data: usize, is_construct: bool, forwards: bool, exit: Label) {
        let (first_argument, flag) = if is_construct { (3, Frame::CONSTRUCT) } else { (2, 0) };
        let count = run.inputs.len() - first_argument;
        let window = self.window(Frame::PREFIX + count);
        self.store_slot(window + Register::CALLEE.index(), run, 0);
        self.store_slot(window + Register::THIS.index(), run, 1);
        if is_construct {
            self.store_slot(window + Frame::NEW_TARGET / 8, run, 2);
        }
        (0..count).for_each(|index| self.store_slot(window + Frame::PREFIX + index, run, first_argument + index));
        self.masm.lea(NEW_FRAME, slot(window));
        if forwards {
            self.forward_arguments(flag);
        } else {
            self.masm.store(W32, at(NEW_FRAME, Frame::COUNT), count as u32 | flag);
        }
        if data == 0 {
            self.masm.load_data(DATA, NEW_FRAME)
        } else {
            self.masm.mov(W64, DATA, data)
        }
        self.masm.call(at(DATA, FunctionData::ENTRY));
        if is_construct {
            self.masm.branch(W64, Equal, RESULT, 0, exit);
            self.masm.constructed(slot(window + Register::THIS.index()));
        }
    }

    /// Copies the arguments that the frame has kept, just below itself, to the new frame.
    fn forward_arguments(&mut self, flag: u32) {
        let ([count, source], done) = (SPARE, self.masm.label());
        self.masm.load_argument_count(count);
        self.masm.or(W32, source, count, flag);
        self.masm.store(W32, at(NEW_FRAME, Frame::COUNT), source);
        self.masm.mov(W64, source, FRAME);
        self.masm.branch(W32, Equal, count, 0, done);
        let next = self.masm.here();
        self.masm.sub(W64, source, source, 8);
        self.masm.sub(W32, count, count, 1);
        self.masm.store(W64, Address::indexed(NEW_FRAME, count, 3, Frame::PREFIX as i32 * 8), at(source, 0));
        self.masm.branch(W32, NotEqual, count, 0, next);
        self.masm.bind(done);
    }
}

/// Calls from the middle of a node, around which the registers in use are saved.
impl Emitter<'_> {
    /// Calls a Rust function of the VM and `arguments`, which runs no script. Changes no register in use but `result`.
    pub(super) fn call_within(&mut self, run: &Run, function: usize, result: Option<Gpr>, arguments: &[Source]) {
        self.call_saving(run, 0, result, |this| {
            this.move_all(ARGUMENTS[1..].iter().map(|&it| Place::General(it)).zip(arguments.iter().copied()).collect());
            function
        });
    }

    /// Saves registers past the first `taken` words of the window. `prepare` passes the arguments and gives the function.
    fn call_saving(&mut self, run: &Run, taken: usize, result: Option<Gpr>, prepare: impl FnOnce(&mut Self) -> usize) {
        let is_lost = |it: &Place| !matches!(*it, Place::General(register) if CALLEE_SAVED.contains(&register) || Some(register) == result);
        let saved: Vec<Place> = registers_in(run.in_use).map(place_of).filter(is_lost).collect();
        let window = self.window(taken + saved.len()) + taken;
        let homes = (window as u16..).map(Place::Slot);
        saved.iter().zip(homes.clone()).for_each(|(&register, home)| self.copy(home, Source::Place(register)));
        let function = prepare(self);
        self.masm.store(W64, at(VM, Vm::TOP_FRAME), FRAME);
        self.masm.call_rust(function);
        result.inspect(|&result| self.masm.mov(W64, result, RESULT));
        saved.iter().zip(homes).for_each(|(&register, home)| self.copy(register, Source::Place(home)));
    }

    fn note_site(&mut self) {
        let site = self.nearby_site();
        self.masm.set_site(site);
    }

    pub(super) fn call_with_list(&mut self, run: &Run, function: usize) {
        let (result, exit, count) = (run.result().general(), self.exit(run), run.inputs.len());
        self.note_site();
        self.call_saving(run, count, Some(result), |this| {
            let window = this.window(count);
            (0..count).for_each(|index| this.store_slot(window + index, run, index));
            this.masm.lea(ARGUMENTS[1], slot(window));
            this.masm.mov(W32, ARGUMENTS[2], count);
            function
        });
        self.masm.branch(W64, Equal, result, 0, exit);
    }

    pub(super) fn call_quickly(&mut self, run: &Run, function: usize) {
        let (result, exit) = (run.result().general(), self.exit(run));
        self.note_site();
        self.call_within(
            run,
            function,
            Some(result),
            &run.inputs.iter().map(|&it| self.source(it)).collect::<Vec<_>>(),
        );
        self.masm.branch(W64, Equal, result, 0, exit);
    }
}
