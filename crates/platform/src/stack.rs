//! Native stacks, which grow downwards: their bounds, switching, and register capture.
//!
//! Asking the system for a thread's bounds is slow (glibc reads a file for the main thread), and
//! wrong under a host's own coroutines. Switching takes a few instructions, so only stacks
//! that this module mapped count as having room.

use std::arch::asm;
use std::cell::{Cell, RefCell};
use std::hint::black_box;

use corosensei::stack::{DefaultStack, Stack};

const MINIMUM_SIZE: usize = 1 << 20;

/// The usable part of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The lowest address that a frame may use. A guard page lies below.
    pub low: usize,
    /// An address above every frame. All memory between it and the stack pointer is readable.
    pub high: usize,
}

struct GuardedStack {
    memory: DefaultStack,
    size: usize,
}

const NO_STACK: Bounds = Bounds { low: 0, high: 0 };

thread_local! {
    /// Only ever a stack that a call of `with_room` is still using, since other memory may take the place of any other.
    static CURRENT: Cell<Bounds> = const { Cell::new(NO_STACK) };
    static IDLE: RefCell<Vec<GuardedStack>> = const { RefCell::new(Vec::new()) };
}

/// The stack pointer, give or take the current frame.
#[inline(always)]
pub fn pointer() -> usize {
    let address;
    // SAFETY: only reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) address, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    address
}

/// Runs `f` with at least `bytes` of stack: the current one if that much is known to remain,
/// or else a guarded one from the thread's pool. A panic in `f` reaches the caller.
///
/// # Panics
/// If a new stack is needed and the system has no memory for it.
#[inline]
pub fn with_room<R>(bytes: usize, f: impl FnOnce(Bounds) -> R) -> R {
    let outer = CURRENT.get();
    let here = pointer();
    if here < outer.high && here >= outer.low.saturating_add(bytes) {
        return f(outer);
    }
    // Under a host's coroutines calls end in any order, so only the stack that this frame is on is sure to outlast it.
    let _restore = RestoreBounds(if (outer.low..outer.high).contains(&here) { outer } else { NO_STACK });
    let mut stack = take_stack(bytes);
    let high = stack.memory.base().get();
    let bounds = Bounds { low: high - stack.size, high };
    CURRENT.set(bounds);
    let result = corosensei::on_stack(&mut stack.memory, || f(bounds));
    // The pool is gone while the thread's destructors run; the stack is then unmapped instead.
    let _ = IDLE.try_with(|idle| idle.borrow_mut().push(stack));
    result
}

struct RestoreBounds(Bounds);

impl Drop for RestoreBounds {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

fn take_stack(bytes: usize) -> GuardedStack {
    // Twice the request lets nested requests of the same size stay on this stack.
    let size = bytes.saturating_mul(2).max(MINIMUM_SIZE);
    let pooled = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
    pooled.filter(|stack| stack.size >= size).unwrap_or_else(|| GuardedStack {
        memory: DefaultStack::new(size).expect("no memory for a native stack"),
        size,
    })
}

/// Stores every callee-saved register on the stack and calls `f` with an aligned address below
/// them. Whatever the callers hold is then in memory between that address and [`Bounds::high`].
#[inline(never)]
pub fn with_registers_spilled<R>(f: impl FnOnce(usize) -> R) -> R {
    // A register that this function has already reused was saved by its prologue instead.
    let mut saved = [0usize; 28];
    // SAFETY: the stores stay inside `saved`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(all(target_arch = "x86_64", windows))]
        asm!(
            "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            "movups [rax + 64], xmm6", "movups [rax + 80], xmm7", "movups [rax + 96], xmm8",
            "movups [rax + 112], xmm9", "movups [rax + 128], xmm10", "movups [rax + 144], xmm11",
            "movups [rax + 160], xmm12", "movups [rax + 176], xmm13", "movups [rax + 192], xmm14",
            "movups [rax + 208], xmm15",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x9]", "stp x21, x22, [x9, 16]", "stp x23, x24, [x9, 32]",
            "stp x25, x26, [x9, 48]", "stp x27, x28, [x9, 64]", "str x29, [x9, 80]",
            "stp d8, d9, [x9, 96]", "stp d10, d11, [x9, 112]", "stp d12, d13, [x9, 128]",
            "stp d14, d15, [x9, 144]",
            in("x9") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    let result = f(pointer().min(saved.as_ptr().expose_provenance()));
    black_box(&saved);
    result
}

/// Zeroes where the caller's next callee will have its frame. A slot that it never writes then shows a conservative
/// scan nothing of earlier calls.
#[inline(never)]
pub fn scrub() {
    black_box(&mut [0usize; 40]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_requests_switch_only_when_room_is_short() {
        with_room(1 << 20, |outer| {
            assert!((outer.low + (1 << 20)..outer.high).contains(&pointer()));
            // SAFETY: the low end is usable, and far below every live frame.
            unsafe { (outer.low as *mut u8).write_volatile(1) };
            assert_eq!(with_room(1 << 20, |same| same), outer);
            with_room(16 << 20, |inner| {
                assert!((inner.low + (16 << 20)..inner.high).contains(&pointer()));
            });
            assert_eq!(with_room(1, |same| same), outer);
        });
    }

    #[test]
    fn a_stack_is_reused_and_a_panic_reaches_the_caller() {
        assert_eq!(with_room(4096, |bounds| bounds), with_room(4096, |bounds| bounds));
        assert!(std::panic::catch_unwind(|| with_room(4096, |_| panic!("inside"))).is_err());
        with_room(4096, |bounds| assert!((bounds.low..bounds.high).contains(&pointer())));
    }

    #[test]
    fn coroutines_that_end_out_of_order_leave_no_stack_current() {
        let start = || corosensei::Coroutine::new(|yielder, ()| with_room(4096, |_| yielder.suspend(())));
        let mut coroutines = [start(), start()];
        for index in [0, 1, 0, 1] {
            coroutines[index].resume(());
        }
        assert_eq!(CURRENT.get(), NO_STACK);
    }

    #[test]
    fn a_scan_finds_a_value_that_a_caller_holds() {
        with_room(4096, |bounds| {
            let held = black_box(0x1234_5678_usize);
            let found = with_registers_spilled(|low| {
                (low..bounds.high).step_by(8).any(|address| {
                    // SAFETY: the address lies in the live part of this stack.
                    let word = unsafe { (address as *const usize).read_volatile() };
                    word == 0x1234_5678
                })
            });
            black_box(held);
            assert!(found);
        });
    }
}
