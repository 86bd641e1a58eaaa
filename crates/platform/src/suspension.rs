//! Interrupts another thread for a moment, to see where it is.

/// What the interrupted thread had in its registers, by the CPU's own numbers. Zeros on a CPU that runs no machine code of ours.
#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub instruction: usize,
    pub general: [usize; 16],
}

pub use system::{IS_SUPPORTED, Thread};

#[cfg(unix)]
mod system {
    use std::ffi::{c_int, c_void};
    use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
    use std::sync::{Mutex, Once, PoisonError};
    use std::time::{Duration, Instant};

    use super::Registers;

    pub const IS_SUPPORTED: bool = true;

    struct Request<'a> {
        thread: libc::pthread_t,
        look: &'a mut (dyn FnMut(&Registers) + Send),
    }

    static REQUEST: AtomicPtr<Request> = AtomicPtr::new(std::ptr::null_mut());
    static IS_FINISHED: AtomicBool = AtomicBool::new(false);

    #[derive(Clone, Copy)]
    pub struct Thread(usize);

    impl Thread {
        pub fn current() -> Self {
            // SAFETY: always allowed.
            Self(unsafe { libc::pthread_self() } as usize)
        }

        /// Runs `look` on the thread, between any two of its instructions. It may not run, as when the thread has blocked
        /// `SIGPROF`, which this takes over for the process.
        ///
        /// # Safety
        /// The thread has not ended. `look` does only what a signal handler may: it neither allocates, locks nor panics.
        pub unsafe fn interrupt(self, look: &mut (dyn FnMut(&Registers) + Send)) {
            const PATIENCE: Duration = Duration::from_millis(20);
            static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
            static INSTALL: Once = Once::new();
            INSTALL.call_once(install);
            let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut request, start) = (Request { thread: self.0 as libc::pthread_t, look }, Instant::now());
            IS_FINISHED.store(false, Ordering::SeqCst);
            REQUEST.store((&raw mut request).cast(), Ordering::SeqCst);
            // SAFETY: the caller vouches for the thread.
            unsafe { libc::pthread_kill(self.0 as libc::pthread_t, libc::SIGPROF) };
            // Whoever takes the request out owns it.
            while !IS_FINISHED.load(Ordering::SeqCst) {
                if start.elapsed() > PATIENCE && !REQUEST.swap(std::ptr::null_mut(), Ordering::SeqCst).is_null() {
                    return;
                }
                // Spinning would take a core from the compilers.
                std::thread::sleep(Duration::from_micros(20));
            }
        }
    }

    fn install() {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
        }
    }

    extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: a request lives until `IS_FINISHED` is set, and the system passes the thread's context.
        unsafe {
            let Some(request) = REQUEST.swap(std::ptr::null_mut(), Ordering::SeqCst).as_mut() else { return };
            // A signal that its sender has given up on may arrive during the next request.
            if request.thread == libc::pthread_self() {
                (request.look)(&registers(context));
            }
        }
        IS_FINISHED.store(true, Ordering::SeqCst);
    }

    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    unsafe fn registers(context: *mut c_void) -> Registers {
        use libc::*;
        // SAFETY: the caller passes a handler's context.
        let saved = unsafe { &(*context.cast::<ucontext_t>()).uc_mcontext.gregs };
        let low = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI];
        let index =
            |number: usize| low.get(number).map_or(REG_R8 as usize + number - low.len().min(number), |&it| it as usize);
        Registers {
            instruction: saved[REG_RIP as usize] as usize,
            general: std::array::from_fn(|number| saved[index(number)] as usize),
        }
    }

    #[cfg(all(target_arch = "x86_64", target_os = "macos"))]
    unsafe fn registers(context: *mut c_void) -> Registers {
        // SAFETY: the caller passes a handler's context.
        let it = unsafe { &(*(*context.cast::<libc::ucontext_t>()).uc_mcontext).__ss };
        let low = [it.__rax, it.__rcx, it.__rdx, it.__rbx, it.__rsp, it.__rbp, it.__rsi, it.__rdi];
        let high = [it.__r8, it.__r9, it.__r10, it.__r11, it.__r12, it.__r13, it.__r14, it.__r15];
        let general = std::array::from_fn(|number| [low, high][number / 8][number % 8] as usize);
        Registers { instruction: it.__rip as usize, general }
    }

    #[cfg(not(all(target_arch = "x86_64", any(target_os = "linux", target_os = "macos"))))]
    unsafe fn registers(_: *mut c_void) -> Registers {
        Registers::default()
    }
}

#[cfg(not(unix))]
mod system {
    pub const IS_SUPPORTED: bool = false;

    #[derive(Clone, Copy)]
    pub struct Thread;

    impl Thread {
        pub fn current() -> Self {
            Self
        }

        /// # Safety
        /// As on Unix.
        pub unsafe fn interrupt(self, _: &mut (dyn FnMut(&super::Registers) + Send)) {}
    }
}
