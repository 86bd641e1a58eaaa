//! Sessions, and the moments at which their requests are served.
//!
//! Every request is served on the isolate's thread: when the embedder calls [`Inspector::serve`], at the next statement of
//! a running script, or in the loop that keeps a script paused. Other threads only post to the mailbox.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;
use smallblock::debug::{self, Interrupter};
use smallblock::{Context, HandleScope, Local, Object, Result, TerminateHandle, Value};

use crate::client::Client;
use crate::console::{self, Console};
use crate::debugger::{self, Hooks, Paused};
use crate::mailbox::{Content, Mail, Mailbox};
use crate::protocol::{Failure, Json, Outcome, Parameters, Request, done, reply};
use crate::remote::{Detail, Wrapper};
use crate::runtime::{self, CONTEXT_ID, exceptions};
use crate::{heap_profiler, profiler};

/// A domain's methods.
pub(crate) type Methods = &'static [(&'static str, fn(&mut HandleScope, &Call) -> Outcome)];

/// The result of a method that sends its own reply.
pub(crate) const DEFERRED: Json = Json::Null;

const DOMAINS: [(&str, Methods); 5] = [
    ("Runtime", runtime::METHODS),
    ("Debugger", debugger::METHODS),
    ("Profiler", profiler::METHODS),
    ("HeapProfiler", heap_profiler::METHODS),
    (
        "NodeRuntime",
        &[("notifyWhenWaitingForDisconnect", |_, call| {
            call.client.state().wants_end_notice = call.parameters.required("enabled")?;
            done()
        })],
    ),
];

/// No lock is held across anything that could leave its data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the program is doing while a request is served.
#[derive(Clone, Copy)]
pub(crate) enum Situation<'a> {
    Idle,
    Running,
    Paused(&'a Paused<'a>),
}

/// A request that is being served.
pub(crate) struct Call<'a> {
    pub inspector: &'a Inspector,
    pub client: &'a Client,
    pub id: i64,
    pub parameters: Parameters<'a>,
    pub situation: Situation<'a>,
}

pub(crate) struct Shared {
    mailbox: Mailbox,
    wake: Box<dyn Fn() + Send + Sync>,
    interrupter: Interrupter,
    terminator: TerminateHandle,
    clients: Mutex<Vec<Client>>,
    last_id: AtomicU32,
    is_serving: AtomicBool,
    is_waiting: AtomicBool,
    /// While the inspector runs code that is not to pause.
    pub is_quiet: AtomicBool,
    /// What to tell clients of the next pause that is no breakpoint's.
    pub step_reason: Mutex<&'static str>,
    pub console: Console,
    pub unique_id: String,
}

/// The debugger of one isolate. Clones refer to the same one, and may go to other threads.
#[derive(Clone)]
pub struct Inspector(pub(crate) Arc<Shared>);

/// One client's conversation with an [`Inspector`]. Dropping it removes the client's breakpoints, releases its objects,
/// and resumes a script that no other client holds.
pub struct Session {
    inspector: Inspector,
    client: Client,
}

impl Session {
    /// Takes one message of the protocol, from any thread, and returns at once. Every message gets a reply, which is an
    /// error if it is malformed.
    pub fn send(&self, message: &str) {
        self.post(Request::parse(message).map_or_else(Content::Refusal, Content::Request));
    }

    fn post(&self, content: Content) {
        let shared = &self.inspector.0;
        shared.mailbox.post(Mail { client: self.client.clone(), content });
        shared.interrupter.interrupt();
        (shared.wake)();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.post(Content::Disconnected);
    }
}

impl Inspector {
    /// Becomes the debugger of the context's isolate, which must have [`Options::debuggable`](smallblock::Options).
    ///
    /// `wake` is called on a sender's thread after each message. It should have the isolate's thread call
    /// [`serve`](Self::serve) soon, in case no script is running.
    pub fn new(context: &Context, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let terminator = context.isolate().terminate_handle();
        context.scope(|scope| {
            let inspector = Self(Arc::new(Shared {
                mailbox: Mailbox::default(),
                wake: Box::new(wake),
                interrupter: debug::interrupter(scope),
                terminator,
                clients: Mutex::default(),
                last_id: AtomicU32::new(0),
                is_serving: AtomicBool::new(false),
                is_waiting: AtomicBool::new(false),
                is_quiet: AtomicBool::new(false),
                step_reason: Mutex::new(debugger::OTHER),
                console: Console::default(),
                unique_id: format!("{}.{}", std::process::id(), (console::timestamp() * 1e3) as u64),
            }));
            debug::attach(scope, Hooks(inspector.clone())).map(|()| inspector)
        })
    }

    /// Starts a session. `sink` gets each reply and event on the isolate's thread. It may call [`Session::send`].
    pub fn connect(&self, sink: impl Fn(String) + Send + Sync + 'static) -> Session {
        let session = Session { inspector: self.clone(), client: Client::new(Box::new(sink)) };
        session.post(Content::Connected);
        session
    }

    /// Serves the messages that have come. Run promise jobs afterwards, since a request may have started some.
    pub fn serve(&self, scope: &mut HandleScope) {
        self.serve_all(scope, Situation::Idle);
    }

    /// Serves messages until a client sends `Runtime.runIfWaitingForDebugger`.
    pub fn wait_for_debugger(&self, scope: &mut HandleScope) {
        self.0.is_waiting.store(true, Relaxed);
        self.serve_while(scope, Situation::Idle, || self.0.is_waiting.load(Relaxed));
    }

    /// Pauses at the next statement, if some client has enabled the `Debugger` domain by then.
    pub fn pause_on_start(&self, scope: &mut HandleScope) {
        self.request_pause(scope, "Break on start");
    }

    /// Makes the methods of `console` report to clients, as well as do what they did.
    pub fn watch_console(&self, scope: &mut HandleScope, console: Local<Object>) -> Result<()> {
        console::watch(scope, self, console)
    }

    /// Tells clients of a value that nothing caught.
    pub fn report_exception(&self, scope: &mut HandleScope, thrown: Local<Value>) {
        for client in self.clients().iter().filter(|client| client.state().has_runtime) {
            let wrapper = Wrapper::new(client, console::GROUP, Detail::Id);
            if let Ok(details) = exceptions::details(scope, self, &wrapper, thrown, exceptions::UNCAUGHT) {
                let event = json!({ "timestamp": console::timestamp(), "exceptionDetails": details });
                client.notify("Runtime.exceptionThrown", event);
            }
        }
    }

    /// As of the last message that was served.
    pub fn has_sessions(&self) -> bool {
        !lock(&self.0.clients).is_empty()
    }

    /// Tells clients that the program has ended, and serves them until the last has gone.
    pub fn wait_for_disconnect(&self, scope: &mut HandleScope) {
        let context = json!({ "executionContextId": CONTEXT_ID, "executionContextUniqueId": self.0.unique_id });
        for client in self.clients() {
            if client.state().wants_end_notice {
                client.notify("NodeRuntime.waitingForDisconnect", json!({}));
            } else if client.state().has_runtime {
                client.notify("Runtime.executionContextDestroyed", context.clone());
            }
        }
        self.serve_while(scope, Situation::Idle, || self.has_sessions());
    }

    pub(crate) fn clients(&self) -> Vec<Client> {
        lock(&self.0.clients).clone()
    }

    pub(crate) fn next_id(&self) -> u32 {
        self.0.last_id.fetch_add(1, Relaxed).wrapping_add(1)
    }

    pub(crate) fn stop_waiting(&self) {
        self.0.is_waiting.store(false, Relaxed);
    }

    pub(crate) fn request_pause(&self, scope: &mut HandleScope, reason: &'static str) {
        *lock(&self.0.step_reason) = reason;
        debug::request_pause(scope);
    }

    pub(crate) fn terminate_script(&self, situation: Situation) {
        if let Situation::Paused(paused) = situation {
            paused.resume(debug::Resume::Continue);
        }
        if !matches!(situation, Situation::Idle) {
            self.0.terminator.terminate();
        }
    }

    /// Runs code that is not to pause.
    pub(crate) fn quietly<R>(&self, work: impl FnOnce() -> R) -> R {
        raised(&self.0.is_quiet, work)
    }

    /// Requests are served in order, so one that runs a script holds up all but the urgent ones.
    pub(crate) fn serve_all(&self, scope: &mut HandleScope, situation: Situation) {
        let take = if self.0.is_serving.load(Relaxed) { Mailbox::take_urgent } else { Mailbox::take };
        while let Some(mail) = take(&self.0.mailbox) {
            self.deliver(scope, mail, situation);
        }
    }

    pub(crate) fn serve_while(&self, scope: &mut HandleScope, situation: Situation, condition: impl Fn() -> bool) {
        while condition() {
            self.deliver(scope, self.0.mailbox.wait(), situation);
            // No event loop is running to do it. What a job throws is the client's own affair.
            if matches!(situation, Situation::Idle) {
                let _ = scope.drain_jobs();
            }
        }
        // What is left may have been passed over when its interrupt came.
        self.0.interrupter.interrupt();
    }

    fn deliver(&self, scope: &mut HandleScope, Mail { client, content }: Mail, situation: Situation) {
        match content {
            Content::Connected => lock(&self.0.clients).push(client),
            Content::Refusal(reply) => client.send(reply),
            Content::Request(Request { id, method, parameters }) => {
                let call =
                    Call { inspector: self, client: &client, id, parameters: Parameters(&parameters), situation };
                match raised(&self.0.is_serving, || scope.nested(|scope| dispatch(scope, &method, &call))) {
                    Ok(DEFERRED) => {}
                    outcome => {
                        if outcome.as_ref().is_err_and(Failure::is_termination) {
                            self.terminate_script(situation);
                        }
                        client.send(reply(Some(id), outcome));
                    }
                }
            }
            Content::Disconnected => {
                debugger::disable(scope, self, &client);
                profiler::abandon(scope, &client);
                *client.state() = Default::default();
                lock(&self.0.clients).retain(|other| *other != client);
            }
        }
    }
}

fn raised<R>(flag: &AtomicBool, work: impl FnOnce() -> R) -> R {
    let was_raised = flag.swap(true, Relaxed);
    let result = work();
    flag.store(was_raised, Relaxed);
    result
}

fn dispatch(scope: &mut HandleScope, method: &str, call: &Call) -> Outcome {
    let handler = method.split_once('.').and_then(|(domain, name)| {
        DOMAINS.iter().find(|entry| entry.0 == domain)?.1.iter().find(|entry| entry.0 == name)
    });
    handler.ok_or_else(|| Failure::unknown_method(method))?.1(scope, call)
}
