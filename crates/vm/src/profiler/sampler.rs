//! The thread that copies the stack of a running isolate.
//!
//! It may catch a frame half built, so it only copies words, from within the register stack, and follows none into the heap.

#![expect(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use smallblock_bytecode::Register;
use smallblock_platform::suspension::{Registers, Thread};

use crate::Vm;
use crate::frame::Frame;
use crate::tiers::Tiers;

/// Only the innermost frames of a deeper stack are kept.
const DEEPEST: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct RawFrame {
    pub callee: usize,
    pub site: u32,
}

pub(super) struct RawSample {
    pub time: Instant,
    pub is_collecting: bool,
    /// Innermost first.
    pub frames: Vec<RawFrame>,
    /// Where the thread was, if it had the registers of machine code.
    pub instruction: Option<usize>,
    /// Whether the first frame is a callee of the one that those registers name, and so may have returned.
    pub first_is_doubtful: bool,
}

/// The thread that is inside the isolate.
struct Target {
    thread: Thread,
    vm: usize,
    tiers: Option<&'static Tiers>,
    stack: Range<usize>,
}

#[derive(Default)]
struct Shared {
    /// The isolate's thread takes the lock to leave, so the target stays valid during a sample.
    state: Mutex<(Option<Target>, Vec<RawSample>)>,
    is_collecting: AtomicBool,
    is_stopped: AtomicBool,
}

pub(super) struct Sampler {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Target {
    /// Runs in a signal handler. Gives the number of frames.
    fn copy(&self, registers: &Registers, frames: &mut [RawFrame; DEEPEST], sample: &mut RawSample) -> usize {
        // SAFETY: callers pass aligned addresses in the VM or its register stack, whose thread is this one.
        let word = |address: usize| unsafe { (address as *const usize).read_volatile() };
        let is_frame = |frame: usize| self.stack.contains(&frame) && frame.is_multiple_of(8);
        let mut frame = word(self.vm + Vm::TOP_FRAME);
        let running = self.tiers.and_then(|tiers| (tiers.running_frame)(self.vm, &registers.general));
        if let Some(running) = running.filter(|&running| is_frame(running)) {
            sample.instruction = Some(registers.instruction);
            sample.first_is_doubtful = is_frame(frame) && word(frame + Frame::CALLER) == running;
            frame = if sample.first_is_doubtful { frame } else { running };
        }
        let mut count = 0;
        while count < DEEPEST && is_frame(frame) {
            frames[count] =
                RawFrame { callee: word(frame + Register::CALLEE.index() * 8), site: word(frame + Frame::SITE) as u32 };
            count += 1;
            frame = Some(word(frame + Frame::CALLER)).filter(|&caller| caller < frame).unwrap_or(0);
        }
        count
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, (Option<Target>, Vec<RawSample>)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sample(&self, frames: &mut [RawFrame; DEEPEST]) {
        let (target, samples) = &mut *self.lock();
        let mut sample = RawSample {
            time: Instant::now(),
            is_collecting: false,
            frames: Vec::new(),
            instruction: None,
            first_is_doubtful: false,
        };
        let mut count = target.is_none().then_some(0);
        if let Some(target) = target {
            let mut look = |registers: &Registers| {
                sample.is_collecting = self.is_collecting.load(Ordering::Relaxed);
                count = Some(target.copy(registers, frames, &mut sample));
            };
            // SAFETY: the thread is inside the isolate, and `look` only copies words.
            unsafe { target.thread.interrupt(&mut look) };
        }
        samples.extend(count.map(|count| RawSample { frames: frames[..count].into(), ..sample }));
    }

    fn run(&self, interval: Duration) {
        let (mut frames, mut due) = ([RawFrame::default(); DEEPEST], Instant::now() + interval);
        while !self.is_stopped.load(Ordering::SeqCst) {
            thread::park_timeout(due.saturating_duration_since(Instant::now()));
            if Instant::now() >= due {
                self.sample(&mut frames);
                due = (due + interval).max(Instant::now() + interval / 2);
            }
        }
    }
}

impl Sampler {
    pub fn start(interval: Duration) -> std::io::Result<Self> {
        let (shared, builder) = (Arc::<Shared>::default(), thread::Builder::new().name("smallblock-profiler".into()));
        let own = shared.clone();
        builder.spawn(move || own.run(interval)).map(|thread| Self { shared, thread: Some(thread) })
    }

    /// To be called whenever a thread has entered the isolate, and before it gives up its stacks.
    pub fn follow(&self, vm: &Vm) {
        let target =
            |stack| Target { thread: Thread::current(), vm: std::ptr::from_ref(vm) as usize, tiers: vm.tiers, stack };
        self.shared.lock().0 = vm.register_stack().map(target);
    }

    pub fn set_collecting(&self, is_collecting: bool) {
        self.shared.is_collecting.store(is_collecting, Ordering::Relaxed);
    }

    pub fn take_samples(&self) -> Vec<RawSample> {
        std::mem::take(&mut self.shared.lock().1)
    }

    pub fn stop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::SeqCst);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.stop();
    }
}
