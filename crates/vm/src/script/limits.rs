//! Holds compilation and its results to the isolate's limits.
//!
//! Sources and their code live outside the heap. Under a heap limit, a ledger adds them to what each full collection finds
//! live. An evaluated string counts for as long as anything refers to it. A named source may be shared with the host and
//! with other isolates, so it counts only while this heap has a function of it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use smallblock_bytecode::{CompileError, FunctionCode, FunctionInfo, Options, SourceFile, Supervisor};

use super::compile_error;
use crate::gc::{self, Collection, Tracer};
use crate::record::{Owned, Payload};
use crate::{Completion, Vm, journal};

/// A compilation of this size is let through even when the heap is full, so that the next script can free something.
const ALWAYS_AFFORDABLE: usize = 256 * 1024;

impl Supervisor for Vm {
    fn allows(&self, bytes: usize) -> bool {
        !self.is_terminating() && (bytes <= ALWAYS_AFFORDABLE || self.heap.has_room_for(bytes))
    }
}

/// Runs a compilation of `source`, again after a collection if it lacks room, and charges the heap for the code.
pub(crate) fn compile_within_limits<T>(
    vm: &mut Vm,
    source: &Arc<SourceFile>,
    compile: impl Fn(Options<'_>) -> Result<T, CompileError>,
) -> Completion<T> {
    let (footprint, mut outcome) = (source.footprint(), journal::compiling(vm, |vm| compile(vm.compile_options())));
    if matches!(outcome, Err(CompileError::Stopped)) && !vm.is_terminating() {
        gc::collect(vm, Collection::Full);
        outcome = compile(vm.compile_options());
    }
    vm.heap.charge(source.footprint() - footprint);
    outcome.map_err(|error| compile_error(vm, source, error))
}

/// A function's bytecode, which is generated or loaded if no isolate has done so.
#[inline]
pub(crate) fn code<'f>(vm: &mut Vm, info: &'f Arc<FunctionInfo>) -> Completion<&'f FunctionCode> {
    let found = info.compiled();
    let code = found.map_or_else(|| compile_within_limits(vm, &info.source, |options| info.code(options)), Ok)?;
    super::speculation::note_first_call(vm, info, found.is_none());
    Ok(code)
}

pub(super) fn is_limited(vm: &Vm) -> bool {
    vm.options.heap_limit != usize::MAX
}

struct Account {
    /// It keeps the address, which is the account's key, from being reused.
    source: Weak<SourceFile>,
    holders: usize,
}

#[derive(Clone, Default)]
struct Accounts(Rc<RefCell<HashMap<*const SourceFile, Account>>>);

/// Asked once dead functions have been finalized.
impl Payload for Accounts {
    fn size(&self) -> usize {
        let (mut accounts, mut total) = (self.0.borrow_mut(), 0);
        accounts.retain(|_, account| account.source.upgrade().inspect(|source| total += source.footprint()).is_some());
        total
    }
}

#[derive(Default)]
struct Ledger {
    accounts: Accounts,
    /// The cell whose size is the accounts' total.
    owner: Option<Owned>,
}

impl Payload for Ledger {
    fn trace(&self, tracer: &mut Tracer) {
        self.owner.into_iter().for_each(|owner| tracer.visit(owner));
    }
}

/// Charges the heap for an evaluated string, until its source is freed.
pub(super) fn adopt(vm: &mut Vm, source: &Arc<SourceFile>) {
    vm.heap.charge(source.footprint());
    hold(vm, source);
}

/// Counts a source toward the heap's limit until a matching `release`. It may collect.
#[inline]
pub(crate) fn hold(vm: &mut Vm, source: &Arc<SourceFile>) {
    if !is_limited(vm) {
        return;
    }
    if vm.extension::<Ledger>().owner.is_none() {
        let accounts = vm.extension::<Ledger>().accounts.clone();
        vm.extension::<Ledger>().owner = Some(Owned::new(vm, accounts));
    }
    let mut accounts = vm.extension::<Ledger>().accounts.0.borrow_mut();
    let open = || Account { source: Arc::downgrade(source), holders: 0 };
    accounts.entry(Arc::as_ptr(source)).or_insert_with(open).holders += 1;
}

#[inline]
pub(crate) fn release(vm: &mut Vm, source: &Arc<SourceFile>) {
    if !is_limited(vm) {
        return;
    }
    let (mut accounts, key) = (vm.extension::<Ledger>().accounts.0.borrow_mut(), Arc::as_ptr(source));
    if let Some(account) = accounts.get_mut(&key) {
        account.holders -= 1;
        if account.holders == 0 {
            accounts.remove(&key);
        }
    }
}
