//! Joins Node-API to the host's loader and event loop. Nothing is made until the first addon is loaded.

#![expect(unsafe_code)]

use std::path::Path;

use smallblock::{ArrayBuffer, HandleScope, Local, Object, Result};
use smallblock_host::LoopHandle;
use smallblock_napi::{Addons, Host, Task};

struct EventLoop(LoopHandle);

impl Host for EventLoop {
    fn post(&self, task: Task) {
        self.0.post(task);
    }

    fn keep_alive(&self) -> Box<dyn Send> {
        Box::new(self.0.keep_alive())
    }
}

fn started<'a>(scope: &'a mut HandleScope) -> &'a mut Option<Addons> {
    scope.context_data()
}

pub fn load(scope: &mut HandleScope, module: Local<Object>, path: &Path) -> Result<()> {
    let empty = ArrayBuffer::new(scope, 0)?;
    let buffer_prototype = smallblock_host::buffer_from(scope, empty)?.prototype(scope)?.cast()?;
    let addons = (*started(scope)).unwrap_or_else(|| {
        let host = EventLoop(LoopHandle::of(scope));
        Addons::new(scope, host, buffer_prototype)
    });
    *started(scope) = Some(addons);
    let exports = module.get(scope, "exports")?.to_object(scope)?;
    // SAFETY: whoever runs a program trusts its addons. The isolate is never dropped, and no script follows the shutdown.
    let exports = unsafe { addons.load(scope, path, *exports) }?;
    module.set(scope, "exports", exports)
}

/// Has the addons shut down with the host, since until then a debugger can run scripts.
///
/// As in Node, this is only for a program that ran to its end: after an error or `process.exit`, work may never complete.
pub fn shut_down(scope: &mut HandleScope) {
    if let Some(addons) = (*started(scope)).filter(|_| smallblock_host::requested_exit(scope).is_none()) {
        smallblock_host::at_exit(scope, move |scope| addons.shut_down(scope));
    }
}
