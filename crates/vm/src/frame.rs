//! Frames on the register stack, which grows upward.
//!
//! | Register | Holds |
//! | --- | --- |
//! | 0 | the caller's frame |
//! | 1 | the site that this frame has reached; the argument count, and whether this is a `new` |
//! | 2 | `new.target`, in a `new` only |
//! | 3, 4 | the callee and `this` |
//! | 5 on | parameters, then locals and temporaries |
//!
//! A caller builds the callee's frame inside its own. A function that reads its actual arguments moves its frame to just
//! above them, so that its locals do not overwrite them.

#![expect(unsafe_code)]

use std::borrow::Cow;

use smallblock_bytecode::{Offset, Operand, Register};

use crate::cell::Gc;
use crate::function::{Function, FunctionData};
use crate::object::Object;
use crate::{Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Frame(pub *mut u64);

/// A function that is running, whether or not it has a frame of its own.
pub struct Activation {
    pub function: Function,
    pub this: Value,
    /// Whether optimized code never made the receiver. `this` is then its prototype, which still tells its class.
    pub is_this_removed: bool,
    /// `None` in a native function.
    pub offset: Option<Offset>,
    pub is_construct: bool,
    /// The actual arguments, if the function keeps them.
    pub arguments: Option<Cow<'static, [Value]>>,
}

impl Frame {
    pub const NONE: Self = Self(std::ptr::null_mut());

    pub const CALLER: usize = 0;
    /// A `u32`: a bytecode offset, or one of optimized code's call sites.
    pub const SITE: usize = 8;
    /// A `u32`: the argument count, with `CONSTRUCT`.
    pub const COUNT: usize = 12;
    pub const NEW_TARGET: usize = 16;
    /// The registers before the first argument.
    pub const PREFIX: usize = Register::FIRST_ARGUMENT.index();

    pub const CONSTRUCT: u32 = 1 << 31;
    pub const OPTIMIZED_SITE: u32 = 1 << 31;

    #[inline(always)]
    fn read<T>(self, offset: usize) -> T {
        // SAFETY: frames are made only on the register stack, with a complete header, and are not used once popped.
        unsafe { self.0.byte_add(offset).cast::<T>().read() }
    }

    #[inline(always)]
    fn write<T>(self, offset: usize, value: T) {
        // SAFETY: as for `read`. The stack's margin covers any frame that is built before the limit is checked.
        unsafe { self.0.byte_add(offset).cast::<T>().write(value) }
    }

    /// The frame that begins at one of this frame's registers.
    #[inline(always)]
    pub fn at(self, register: usize) -> Self {
        Self(self.0.wrapping_add(register))
    }

    /// Fills in the header, callee and `this`.
    #[inline(always)]
    pub fn begin(self, caller: Self, callee: Value, this: Value, count: usize, new_target: Option<Value>) {
        self.write(Self::CALLER, caller);
        self.write(Self::COUNT, count as u32 | if new_target.is_some() { Self::CONSTRUCT } else { 0 });
        new_target.inspect(|&target| self.write(Self::NEW_TARGET, target));
        self.set(Register::CALLEE, callee);
        self.set(Register::THIS, this);
    }

    /// Builds a frame above the top one, which stays current. The caller has checked that it fits.
    #[inline(always)]
    pub(crate) fn push(vm: &Vm, callee: Value, this: Value, arguments: &[Value], new_target: Option<Value>) -> Self {
        let frame = Self(vm.stack_top());
        frame.begin(vm.top_frame, callee, this, arguments.len(), new_target);
        for (index, &value) in arguments.iter().enumerate() {
            // The arguments were just written one by one, and a wider read of them would stall.
            frame.set_slot(Self::PREFIX + std::hint::black_box(index), value);
        }
        frame
    }

    /// Makes the frame of a call ready for its function's first instruction, and returns where it then is.
    #[inline(always)]
    pub fn adapt(self, parameters: usize, keeps_arguments: bool) -> Self {
        let count = self.argument_count();
        let mut frame = self;
        if keeps_arguments {
            frame = self.at(Self::PREFIX + count);
            (0..Self::PREFIX + count.min(parameters))
                .for_each(|index| frame.write(index * 8, self.read::<u64>(index * 8)));
        }
        for index in count..parameters {
            // Keeps this short loop from being vectorized.
            frame.set_slot(Self::PREFIX + std::hint::black_box(index), Value::UNDEFINED);
        }
        frame
    }

    #[inline(always)]
    pub fn get(self, register: Register) -> Value {
        self.slot(register.index())
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: Value) {
        self.set_slot(register.index(), value);
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Value {
        self.read(index * 8)
    }

    /// A slot of optimized code, which may hold something other than a value.
    pub fn word(self, index: usize) -> u64 {
        self.read(index * 8)
    }

    /// This frame and those below it, innermost first.
    pub fn and_callers(self) -> impl Iterator<Item = Self> {
        let present = |frame: Self| (frame != Self::NONE).then_some(frame);
        std::iter::successors(present(self), move |frame| present(frame.caller()))
    }

    #[inline(always)]
    pub fn set_slot(self, index: usize, value: Value) {
        self.write(index * 8, value);
    }

    /// `count` registers, which hold values and do not change while the slice is in use.
    #[inline(always)]
    pub fn values<'a>(self, first: isize, count: usize) -> &'a [Value] {
        // SAFETY: the caller names initialized registers of a live frame.
        unsafe { std::slice::from_raw_parts(self.0.offset(first).cast(), count) }
    }

    #[inline(always)]
    pub fn caller(self) -> Self {
        self.read(Self::CALLER)
    }

    #[inline(always)]
    pub fn site(self) -> u32 {
        self.read(Self::SITE)
    }

    #[inline(always)]
    pub fn set_site(self, site: u32) {
        self.write(Self::SITE, site);
    }

    #[inline(always)]
    pub fn argument_count(self) -> usize {
        (self.read::<u32>(Self::COUNT) & !Self::CONSTRUCT) as usize
    }

    /// The arguments of a function that keeps them.
    #[inline(always)]
    pub fn kept_arguments<'a>(self) -> &'a [Value] {
        self.values(-(self.argument_count() as isize), self.argument_count())
    }

    /// The frame's own function, which has reached `offset`.
    pub fn activation(self, offset: Option<Offset>) -> Activation {
        Activation {
            function: self.callee(),
            this: self.get(Register::THIS).present().unwrap_or(Value::UNDEFINED),
            is_this_removed: false,
            offset,
            is_construct: self.is_construct(),
            arguments: self.data().keeps_arguments.get().then(|| self.kept_arguments().into()),
        }
    }

    #[inline(always)]
    pub fn is_construct(self) -> bool {
        self.read::<u32>(Self::COUNT) & Self::CONSTRUCT != 0
    }

    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.is_construct().then(|| self.read(Self::NEW_TARGET))
    }

    #[inline(always)]
    pub fn callee(self) -> Function {
        self.read(Register::CALLEE.index() * 8)
    }

    #[inline(always)]
    pub fn data(self) -> Gc<FunctionData> {
        self.callee().data()
    }

    /// Zeroes the registers before `end` that a frame below the optimizer will not read again, so that the collector
    /// keeps nothing for them.
    pub fn clear_dead_registers(self, offset: Offset, end: usize) {
        let data = self.data();
        let (live, count) = (data.liveness().before(offset), data.code().register_count.into());
        let is_dead = |&index: &usize| index >= count || !live.contains(Register(index as u16));
        (Self::PREFIX..end).filter(is_dead).for_each(|index| self.write(index * 8, 0u64));
    }

    /// Whether the frame only stands for the host having entered a realm.
    pub(crate) fn is_host(self) -> bool {
        self.callee() == self.data().realm.host()
    }

    /// As `clear_dead_registers`, for a frame that has stopped in the instruction at its site.
    pub(crate) fn tidy(self) {
        let (data, offset) = (self.data(), Offset(self.site()));
        if data.is_linked() && offset.0 & Self::OPTIMIZED_SITE == 0 {
            let mut end = data.code().register_count.into();
            data.code().instruction_at(offset).0.visit(&mut |operand| {
                if let Operand::Window(window) = operand {
                    end = window.base.index();
                }
            });
            self.clear_dead_registers(offset, end);
        }
    }

    /// The end of everything that the frame may use, in any tier.
    #[inline(always)]
    pub fn end(self) -> *mut u64 {
        match self.data().extent.get() {
            0 => self.0.wrapping_add(Self::PREFIX + self.argument_count()),
            extent => self.0.wrapping_add(extent as usize),
        }
    }
}

/// The running functions, innermost first. The values stay alive only while their frames do.
pub fn activations(vm: &Vm) -> impl Iterator<Item = Activation> {
    vm.top_frame.and_callers().filter(|&frame| !frame.is_host()).flat_map(|frame| {
        let is_script = frame.data().is_linked();
        let tiers = vm.tiers.filter(|_| is_script && frame.site() & Frame::OPTIMIZED_SITE != 0);
        let own = tiers.is_none().then(|| frame.activation(is_script.then(|| Offset(frame.site()))));
        tiers.map(|tiers| (tiers.activations)(vm, frame)).into_iter().flatten().chain(own).filter_map(as_seen)
    })
}

/// The library's scripts are part of the builtin that calls them. Where optimized code has left that call out, the
/// builtin is their `this`.
fn as_seen(activation: Activation) -> Option<Activation> {
    if activation.function.info().is_none_or(|info| *info.source.name != *crate::script::LIBRARY) {
        return Some(activation);
    }
    let function = activation.this.cast::<Function>()?;
    let this = function.data().realm.existing(crate::Intrinsic::ArrayPrototype)?.into();
    Some(Activation { function, this, is_this_removed: true, offset: None, is_construct: false, arguments: None })
}
