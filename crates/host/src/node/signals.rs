//! Signals as events of `process`. Until a script listens for one, the process's handling of it is not touched.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use rustix::io::Errno;
use rustix::process::{Pid, Signal};
use signal_hook::iterator::{Handle, Signals};
use signal_hook::{consts, flag, low_level};
use smallblock::{Arguments, HandleScope, Object};

use super::errno::system_error;
use crate::native::{Outcome, int32, undefined};
use crate::{LoopHandle, builtins};

#[derive(Default)]
pub struct Listeners {
    /// Ends the thread that posts signals to the loop.
    watcher: Option<Handle>,
    /// A handler cannot be taken away, so it does what the system would while this flag is set.
    is_ignored_by_scripts: HashMap<c_int, Arc<AtomicBool>>,
}

impl Drop for Listeners {
    fn drop(&mut self) {
        self.watcher.iter().for_each(Handle::close);
        self.is_ignored_by_scripts.values().for_each(|flag| flag.store(true, Ordering::SeqCst));
    }
}

impl Listeners {
    fn watcher(&mut self, handle: LoopHandle) -> io::Result<&Handle> {
        let watcher = match self.watcher.take() {
            Some(watcher) => watcher,
            None => {
                let mut signals = Signals::new::<_, c_int>([])?;
                let watcher = signals.handle();
                std::thread::Builder::new().name("smallblock-signals".into()).spawn(move || {
                    for number in signals.forever() {
                        handle.post(move |scope| {
                            builtins::call(scope, "internal/lifecycle", "signalled", (number,)).map(drop)
                        });
                    }
                })?;
                watcher
            }
        };
        Ok(self.watcher.insert(watcher))
    }

    fn set(&mut self, number: c_int, is_wanted: bool, handle: LoopHandle) -> io::Result<()> {
        if let Some(flag) = self.is_ignored_by_scripts.get(&number) {
            flag.store(!is_wanted, Ordering::SeqCst);
        } else if is_wanted {
            if consts::FORBIDDEN.contains(&number) || low_level::signal_name(number).is_none() {
                return Err(Errno::INVAL.into());
            }
            let is_ignored = Arc::new(AtomicBool::new(false));
            self.watcher(handle)?.add_signal(number)?;
            // A closed pipe is an error from `write`, with or without a listener.
            if number != consts::SIGPIPE {
                flag::register_conditional_default(number, is_ignored.clone())?;
            }
            self.is_ignored_by_scripts.insert(number, is_ignored);
        }
        Ok(())
    }
}

/// An object from names to numbers.
pub fn numbers<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let table = Object::new(scope);
    for number in 1..32 {
        low_level::signal_name(number).map_or(Ok(()), |name| table.define(scope, name, number))?;
    }
    Ok(table.as_value())
}

/// Takes a number, and whether the signal has listeners.
pub fn listen<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (number, handle) = (int32(arguments.get(0)), LoopHandle::of(scope));
    let outcome = scope.context_data::<Listeners>().set(number, arguments.get(1).is_truthy(), handle);
    outcome.map_err(|cause| system_error(scope, &cause, "uv_signal_start", &[]))?;
    undefined(scope)
}

/// Takes the id of one process, and a number, which is zero only to ask whether the process exists.
pub fn kill<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (process, number) = (Pid::from_raw(int32(arguments.get(0)).max(0)), int32(arguments.get(1)));
    let outcome = match (process, Signal::from_named_raw(number)) {
        (Some(process), Some(signal)) => rustix::process::kill_process(process, signal),
        (Some(process), None) if number == 0 => rustix::process::test_kill_process(process),
        _ => Err(Errno::INVAL),
    };
    outcome.map_err(|cause| system_error(scope, &cause.into(), "kill", &[]))?;
    undefined(scope)
}
