//! Whatever a client sends, it gets JSON back, with one reply to each message, and the isolate works afterwards.
//!
//! An input is batches of messages, with a tab between messages and two between batches. The first batch is served before
//! the program runs, and each later one at a pause. After the last, the client leaves.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_core::de::IgnoredAny;
use smallblock::{Isolate, Options, Script};
use smallblock_inspector::{Inspector, Session};

const PROGRAM: &str = include_str!("debugger.js");
const OPENING: &str = concat!(r#"{"id":0,"method":"Runtime.enable"}"#, "\t", r#"{"id":0,"method":"Debugger.enable"}"#);
/// Follows a batch, so that no pause lasts for ever.
const STEP: &str = r#"{"id":0,"method":"Debugger.stepInto"}"#;

#[derive(Default)]
struct Client {
    session: Option<Session>,
    batches: VecDeque<String>,
    sent: usize,
    replies: usize,
    pauses: usize,
    /// Errors, other than in reply to the check's own messages.
    refusals: usize,
}

impl Client {
    fn send(&mut self, batch: &str) {
        let Some(session) = &self.session else { return };
        self.sent += batch.split('\t').inspect(|message| session.send(message)).count();
    }

    fn send_next(&mut self, ending: &str) {
        match self.batches.pop_front() {
            Some(batch) => self.send(&format!("{batch}{ending}")),
            None => self.session = None,
        }
    }

    fn receive(&mut self, message: &str) {
        assert!(serde_json::from_str::<IgnoredAny>(message).is_ok(), "not JSON: {message}");
        if message.starts_with(r#"{"method":"Debugger.paused""#) {
            self.pauses += 1;
            self.send_next(&format!("\t{STEP}"));
        } else if !message.starts_with(r#"{"method":"#) {
            self.replies += 1;
            let is_refusal = message.contains(r#""error":{"code""#) && !message.contains(r#""id":0"#);
            self.refusals += usize::from(is_refusal);
        }
    }
}

pub fn check(input: &[u8]) -> bool {
    let input = String::from_utf8_lossy(input);
    let isolate = Isolate::with_options(Options { debuggable: true, heap_limit: 16 << 20, ..Options::default() });
    let context = isolate.new_context();
    isolate.set_time_limit(Some(Duration::from_millis(100)));
    isolate.on_unhandled_rejection(drop);
    let inspector = Inspector::new(&context, || {}).expect("the isolate is debuggable");
    let serve = || context.scope(|scope| inspector.serve(scope));

    let client = Arc::new(Mutex::new(Client::default()));
    let receiver = Arc::downgrade(&client);
    let session = inspector.connect(move |message| {
        receiver.upgrade().inspect(|client| client.lock().unwrap().receive(&message));
    });
    {
        let mut client = client.lock().unwrap();
        (client.session, client.batches) = (Some(session), input.split("\t\t").map(String::from).collect());
        client.send(OPENING);
        client.send_next("");
    }
    serve();
    // The client may well make it throw, or end it.
    let _ = context.scope(|scope| Script::compile(scope, "file:///program.js", PROGRAM)?.run(scope).map(drop));
    serve();
    client.lock().unwrap().session = None;
    serve();

    let Client { sent, replies, pauses, refusals, .. } = *client.lock().unwrap();
    // A reply may wait for a promise that never settles. An escape could spell either name.
    let may_wait = ["awaitPromise", "replMode", "\\u"].iter().any(|word| input.contains(word));
    assert!(replies == sent || may_wait && replies < sent, "{replies} replies to {sent} messages");
    // Jobs that the client left may never end.
    let _ = context.scope(|scope| scope.drain_jobs());
    isolate.set_time_limit(None);
    assert_eq!(context.eval::<i32>("6 * 7").map_err(|error| error.to_string()), Ok(42));
    pauses > 0 && refusals == 0
}
