//! The thread that turns graphs into machine code. It never touches a heap.

use std::sync::mpsc::{Receiver, Sender, channel};

use crate::optimizer::{self, Compiled, Graph};

/// Results come back in the order that graphs went in. The thread ends when this is dropped.
pub struct Worker {
    graphs: Sender<Graph>,
    results: Receiver<Option<Compiled>>,
}

impl Worker {
    /// `None` if the system gives no thread.
    pub fn start() -> Option<Self> {
        let ((graphs, inbox), (outbox, results)) = (channel(), channel());
        let work = move || inbox.into_iter().all(|graph| outbox.send(optimizer::compile(graph)).is_ok());
        std::thread::Builder::new().name("smallblock-optimizer".into()).spawn(work).ok()?;
        Some(Self { graphs, results })
    }

    pub fn submit(&self, graph: Graph) {
        // If the thread has died, the function just stays in baseline code.
        let _ = self.graphs.send(graph);
    }

    pub fn finished(&self) -> Option<Option<Compiled>> {
        self.results.try_recv().ok()
    }
}
