//! Reads a graph of modules ahead of time, for a host that reads asynchronously. Loading then finds them all registered.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use foldhash::HashSet;
use smallblock_bytecode::SourceFile;

use super::loading::{self, Fetch, Lookup, Supplier};
use super::{ModuleId, Status, registry};
use crate::library::Native;
use crate::promise::{self, Outcome, Promise};
use crate::record::{Owned, Payload};
use crate::script::PendingModule;
use crate::{Call, Completion, Function, JsString, Record, Value, Vm, error, script};

// The fields of a search.
const PROGRESS: usize = 0;
const JOB: usize = 1;
const PROMISE: usize = 2;

#[derive(Default)]
struct Progress {
    visited: RefCell<HashSet<ModuleId>>,
    /// How many reads are awaited. A failure leaves it above zero for good.
    outstanding: Cell<usize>,
}

impl Payload for Progress {}

fn with_progress<T>(search: Record, work: impl FnOnce(&Progress) -> T) -> T {
    work(search.get(PROGRESS).cast::<Owned>().as_ref().and_then(Owned::get).expect("set when the search begins"))
}

pub(super) enum Wanted<'a> {
    ImportsOf(ModuleId),
    Import { specifier: &'a str, referrer: &'a str, is_json: bool },
}

fn fetcher(vm: &mut Vm) -> Option<Fetch> {
    vm.extension::<Option<Supplier>>().as_ref()?.fetch.filter(|_| registry(vm).loader.is_none())
}

pub(super) fn is_needed(vm: &mut Vm) -> bool {
    fetcher(vm).is_some()
}

/// Enqueues `job` once everything is registered, or else rejects `promise`.
pub(super) fn fetch_then(vm: &mut Vm, wanted: Wanted, job: Value, promise: Promise) -> Completion<()> {
    let progress = Owned::new(vm, Progress { outstanding: Cell::new(1), ..Progress::default() });
    let search = Record::new(vm, &[progress.into(), job, promise.into()]);
    let root = match wanted {
        Wanted::ImportsOf(module) => Ok(Some(module)),
        Wanted::Import { specifier, referrer, is_json } => request(vm, search, specifier, referrer, is_json),
    };
    advance(vm, search, root)
}

/// The module, or `None` if the search is now waiting for it.
fn request(
    vm: &mut Vm,
    search: Record,
    specifier: &str,
    referrer: &str,
    is_json: bool,
) -> Completion<Option<ModuleId>> {
    static AFTER_READ: [Native; 2] = [
        Native::new("", 1, |vm, call| arrive(vm, call, Ok(call.arg(0)))),
        Native::new("", 1, |vm, call| arrive(vm, call, Err(call.arg(0)))),
    ];
    let (name, fetch) = match (loading::look_up(vm, specifier, referrer, is_json)?, fetcher(vm)) {
        (Lookup::Unread(name), Some(fetch)) => (name, fetch),
        (Lookup::Known(module), _) => return Ok(Some(module)),
        (_, None) => return loading::load(vm, specifier, referrer, is_json).map(Some),
    };
    let text = registry(vm).fetches.get(&*name).copied().unwrap_or_else(|| fetch(vm, &name));
    let captures = [search.into(), JsString::new(vm, &name).into(), is_json.into()];
    registry(vm).fetches.insert(name.into(), text);
    text.then_native(vm, &AFTER_READ, &captures);
    with_progress(search, |progress| progress.outstanding.update(|count| count + 1));
    Ok(None)
}

fn source_of(name: &str, text: Value) -> Arc<SourceFile> {
    script::named_source(name, text.as_string().map(JsString::to_utf8).unwrap_or_default())
}

/// Its captures are the search, the module's name, and whether it is JSON. The rest waits for a later job, so that the
/// texts that arrive together are compiled side by side.
fn arrive(vm: &mut Vm, call: Call, text: Outcome) -> Completion {
    static REGISTER: [Native; 2] = [
        Native::new("", 0, |vm, call| register(vm, call, Ok(call.capture(3)))),
        Native::new("", 0, |vm, call| register(vm, call, Err(call.capture(3)))),
    ];
    let (name, is_json) = (error::describe_bare(vm, call.capture(1)), call.capture(2).to_boolean());
    let is_new = !is_json && loading::find(vm, &name, false).is_none() && !registry(vm).compiling.contains_key(&*name);
    if is_new && let Ok(text) = text {
        let pending = PendingModule::start(vm, source_of(&name, text))?;
        registry(vm).compiling.insert(name.into(), pending);
    }
    let (Ok(value) | Err(value)) = text;
    let captures = [call.capture(0), call.capture(1), call.capture(2), value];
    let job = Function::native(vm, &REGISTER[usize::from(text.is_err())], &captures);
    promise::enqueue_call(vm, job.into());
    Ok(Value::UNDEFINED)
}

/// Its captures begin as those of `arrive`.
fn register(vm: &mut Vm, call: Call, text: Outcome) -> Completion {
    let (name, is_json) = (error::describe_bare(vm, call.capture(1)), call.capture(2).to_boolean());
    registry(vm).fetches.remove(&*name);
    let pending = if is_json { None } else { registry(vm).compiling.remove(&*name) };
    let module = text.map_err(|reason| vm.throw(reason)).and_then(|text| match pending {
        Some(pending) => loading::register_pending(vm, pending),
        None => {
            loading::find(vm, &name, is_json).map_or_else(|| loading::register(vm, source_of(&name, text), is_json), Ok)
        }
    });
    let search = call.capture(0).cast().expect("set by `request`");
    advance(vm, search, module.map(Some)).map(|()| Value::UNDEFINED)
}

/// Ends one of the waits of a search, with the module that it was for.
fn advance(vm: &mut Vm, search: Record, module: Completion<Option<ModuleId>>) -> Completion<()> {
    let Some(promise) = search.get(PROMISE).cast::<Promise>() else { return Ok(()) };
    let visited = module.and_then(|module| visit(vm, search, Vec::from_iter(module))).map(|()| Value::UNDEFINED);
    match promise::caught(vm, visited)? {
        Ok(_)
            if with_progress(search, |progress| progress.outstanding.replace(progress.outstanding.get() - 1)) == 1 =>
        {
            promise::enqueue_call(vm, search.get(JOB));
        }
        Err(reason) if promise.outcome().is_none() => promise.settle(vm, Err(reason)),
        _ => {}
    }
    Ok(())
}

fn visit(vm: &mut Vm, search: Record, mut pending: Vec<ModuleId>) -> Completion<()> {
    while let Some(id) = pending.pop() {
        let module = id.get(vm);
        let is_new = module.status == Status::Unlinked
            && with_progress(search, |progress| progress.visited.borrow_mut().insert(id));
        let Some(code) = module.code.clone().filter(|_| is_new) else { continue };
        for wanted in &code.requests {
            let is_json = loading::wants_json(vm, wanted)?;
            pending.extend(request(vm, search, &wanted.specifier.to_string(), &code.function.source.name, is_json)?);
        }
    }
    Ok(())
}
