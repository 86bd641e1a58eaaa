//! `$262.agent`: more engines, each on its own thread, that share memory with the main one.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use smallblock_vm::library::{Declaration, method};
use smallblock_vm::promise::waits;
use smallblock_vm::record::Payload;
use smallblock_vm::typed_array::{ArrayBuffer, SharedMemory};
use smallblock_vm::{Call, Completion, JsString, Value, Vm, error};

use crate::Isolate;

pub const METHODS: &[Declaration] = &[
    method("start", 1, start),
    method("broadcast", 2, broadcast),
    method("receiveBroadcast", 1, receive_broadcast),
    method("report", 1, report),
    method("getReport", 0, get_report),
    method("sleep", 1, sleep),
    method("monotonicNow", 0, |vm, _| Ok((vm.extension::<Agent>().origin.elapsed().as_secs_f64() * 1000.0).into())),
    method("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
];

type Message = (Arc<SharedMemory>, i32);

struct Agent {
    origin: Instant,
    reports: Arc<Mutex<VecDeque<String>>>,
    children: Vec<SyncSender<Message>>,
    parent: Option<Receiver<Message>>,
}

impl Default for Agent {
    fn default() -> Self {
        Self { origin: Instant::now(), reports: Arc::default(), children: Vec::new(), parent: None }
    }
}

impl Payload for Agent {}

fn start(vm: &mut Vm, call: Call) -> Completion {
    let (source, options) = (call.arg(0).to_js_string(vm)?.to_string(), vm.options);
    let (main, (sender, receiver)) = (vm.extension::<Agent>(), sync_channel(0));
    let agent =
        Agent { origin: main.origin, reports: main.reports.clone(), children: Vec::new(), parent: Some(receiver) };
    main.children.push(sender);
    let started = std::thread::Builder::new().spawn(move || {
        let context = Isolate::with_options(options).new_context();
        context.add_test262_host();
        context.scope(|scope| {
            *scope.vm.extension() = agent;
            let mut outcome = scope.eval(&source).and_then(|_| scope.run_jobs());
            while outcome.is_ok() && waits::are_pending(scope.vm) {
                std::thread::park();
                outcome = scope.run_jobs();
            }
            if let Err(error) = outcome {
                post(scope.vm, format!("Uncaught {error}"));
            }
        });
    });
    started
        .map(|_| Value::UNDEFINED)
        .map_err(|cause| error::range_error(vm, &format!("Cannot start an agent: {cause}")))
}

/// Returns once every agent that is still running has received the message.
fn broadcast(vm: &mut Vm, call: Call) -> Completion {
    let memory = call.arg(0).cast().and_then(ArrayBuffer::shared_memory);
    let memory = memory.ok_or_else(|| error::type_error(vm, "Only a SharedArrayBuffer can be broadcast"))?;
    let number = call.arg(1).to_int32(vm)?;
    vm.extension::<Agent>().children.retain(|child| child.send((memory.clone(), number)).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, call: Call) -> Completion {
    let message = vm.extension::<Agent>().parent.as_ref().and_then(|parent| parent.recv().ok());
    let Some((memory, number)) = message else { return Ok(Value::UNDEFINED) };
    let buffer = ArrayBuffer::from_shared(vm, memory);
    call.arg(0).call(vm, Value::UNDEFINED, &[buffer.into(), number.into()])
}

fn post(vm: &mut Vm, text: String) {
    vm.extension::<Agent>().reports.lock().unwrap_or_else(PoisonError::into_inner).push_back(text);
}

fn report(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_js_string(vm)?;
    post(vm, text.to_string());
    Ok(Value::UNDEFINED)
}

fn get_report(vm: &mut Vm, _call: Call) -> Completion {
    let text = vm.extension::<Agent>().reports.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
    Ok(text.map_or(Value::NULL, |text| JsString::new(vm, &text).into()))
}

fn sleep(vm: &mut Vm, call: Call) -> Completion {
    std::thread::sleep(Duration::try_from_secs_f64(call.arg(0).to_number(vm)? / 1000.0).unwrap_or_default());
    Ok(Value::UNDEFINED)
}
