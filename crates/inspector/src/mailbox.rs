//! The queue from the threads of transports to the isolate's.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::client::Client;
use crate::inspector::lock;
use crate::protocol::Request;

pub enum Content {
    Connected,
    Request(Request),
    /// The reply to a message that was no request.
    Refusal(String),
    Disconnected,
}

pub struct Mail {
    pub client: Client,
    pub content: Content,
}

impl Mail {
    /// Whether it may overtake others to stop a request that is taking for ever.
    fn is_urgent(&self) -> bool {
        matches!(&self.content, Content::Request(it) if matches!(&*it.method, "Debugger.pause" | "Runtime.terminateExecution"))
    }
}

#[derive(Default)]
pub struct Mailbox {
    queue: Mutex<VecDeque<Mail>>,
    arrival: Condvar,
}

impl Mailbox {
    pub fn post(&self, mail: Mail) {
        lock(&self.queue).push_back(mail);
        self.arrival.notify_one();
    }

    pub fn take(&self) -> Option<Mail> {
        lock(&self.queue).pop_front()
    }

    pub fn take_urgent(&self) -> Option<Mail> {
        let mut queue = lock(&self.queue);
        let index = queue.iter().position(Mail::is_urgent)?;
        queue.remove(index)
    }

    pub fn wait(&self) -> Mail {
        let mut queue = lock(&self.queue);
        loop {
            match queue.pop_front() {
                Some(mail) => return mail,
                None => queue = self.arrival.wait(queue).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}
