//! Compiles, on another thread, the functions of a large source that look about to be called.
//!
//! That thread hears of each function that runs for the first time, and follows the names in it to other functions. A
//! function compiles once for all threads, so a good guess is simply found done, and the script's thread never waits.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use smallblock_bytecode::{FunctionInfo, RegExpValidator, SourceFile, Text};

use super::background;
use crate::Vm;
use crate::record::Payload;

const SMALLEST_SOURCE: usize = 256 << 10;
/// The thread starts once so many functions have been compiled on demand. Merely loading a library seldom takes as many.
const EVIDENCE: usize = 200;
/// How many names a guess may lie from a function that has run.
const REACH: usize = 4;
/// A name that more functions have says too little.
const MOST_NAMESAKES: usize = 2;
/// A function with more inside it is a namespace, whose first call says little about any of them.
const MOST_INNER_FUNCTIONS: usize = 16;
/// While functions keep coming the thread naps, since waking it would cost the script's thread about what a guess saves.
const NAP: Duration = Duration::from_micros(200);

type Function = Weak<FunctionInfo>;

#[derive(Default)]
struct Reporter {
    /// By address, so that another context's first calls are no news.
    reported: HashSet<usize>,
    unsent: Vec<Function>,
    misses: usize,
    /// Dropping it ends the thread.
    sender: Option<Sender<Function>>,
}

impl Payload for Reporter {}

/// `is_miss` says that the script's thread had to compile it.
pub(super) fn note_first_call(vm: &mut Vm, info: &Arc<FunctionInfo>, is_miss: bool) {
    if info.source.text.len() < SMALLEST_SOURCE || info.is_stored() || !background::is_allowed(vm) {
        return;
    }
    let validate_regexp = vm.library.validate_regexp;
    let reporter = vm.extension::<Reporter>();
    if !reporter.reported.insert(Arc::as_ptr(info).addr()) && !is_miss {
        return;
    }
    if let Some(sender) = &reporter.sender {
        _ = sender.send(Arc::downgrade(info));
        return;
    }
    if reporter.unsent.len() == reporter.unsent.capacity() {
        reporter.unsent.retain(|function| function.strong_count() > 0);
    }
    reporter.unsent.push(Arc::downgrade(info));
    reporter.misses += usize::from(is_miss);
    if reporter.misses == EVIDENCE {
        let (sender, receiver) = mpsc::channel();
        std::mem::take(&mut reporter.unsent).into_iter().for_each(|function| _ = sender.send(function));
        reporter.sender = Some(sender);
        if background::spare_cores() > 0 {
            background::spawn(move || Guesser::default().serve(&receiver, validate_regexp));
        }
    }
}

/// The functions of one source that are known so far.
struct Directory {
    source: Weak<SourceFile>,
    by_name: HashMap<Box<[u8]>, Vec<Function>>,
    /// The addresses of the functions whose inner ones are listed.
    opened: HashSet<usize>,
}

impl Directory {
    fn open(&mut self, outer: &Arc<FunctionInfo>, inner: &[Arc<FunctionInfo>]) {
        if !self.opened.insert(Arc::as_ptr(outer).addr()) {
            return;
        }
        for function in inner {
            // Of `get name` and `a.b.name`, only the last word is spelled where it is used.
            if let Text::Latin1(name) = function.debug_name()
                && let Some(word @ [_, ..]) = name.rsplit(|byte| b". ".contains(byte)).next()
            {
                self.by_name.entry(word.into()).or_default().push(Arc::downgrade(function));
            }
        }
    }
}

#[derive(Default)]
struct Guesser {
    directories: Vec<Directory>,
    /// By their distance from a function that has run. The nearest and latest go first.
    guesses: [Vec<Function>; REACH],
}

impl Guesser {
    fn serve(&mut self, receiver: &Receiver<Function>, validate_regexp: RegExpValidator) {
        smallblock_platform::priority::lower();
        let mut idle = Duration::ZERO;
        loop {
            let news = match idle < background::PATIENCE {
                true => receiver.try_recv(),
                false => receiver.recv().map_err(TryRecvError::from),
            };
            match news {
                Ok(function) => {
                    idle = Duration::ZERO;
                    function.upgrade().inspect(|function| self.follow(function, 0));
                }
                Err(TryRecvError::Empty) if self.compile_next(validate_regexp) => {}
                Err(TryRecvError::Empty) => {
                    std::thread::sleep(NAP);
                    idle += NAP;
                }
                Err(TryRecvError::Disconnected) => return,
            }
        }
    }

    /// Returns whether there was a guess left.
    fn compile_next(&mut self, validate_regexp: RegExpValidator) -> bool {
        let nearest = self.guesses.iter_mut().zip(1..).find_map(|(guesses, distance)| Some((guesses.pop()?, distance)));
        let Some((guess, distance)) = nearest else { return false };
        if let Some(function) = guess.upgrade() {
            background::attempt(validate_regexp, || true, |options| function.code(options).map(drop));
            self.follow(&function, distance);
        }
        true
    }

    fn follow(&mut self, function: &Arc<FunctionInfo>, distance: usize) {
        let Some(code) = function.compiled() else { return };
        let is_its_own = |directory: &Directory| directory.source.as_ptr() == Arc::as_ptr(&function.source);
        let index = self.directories.iter().position(is_its_own).unwrap_or_else(|| {
            self.directories.retain(|directory| directory.source.strong_count() > 0);
            let source = Arc::downgrade(&function.source);
            self.directories.push(Directory { source, by_name: HashMap::default(), opened: HashSet::default() });
            self.directories.len() - 1
        });
        let directory = &mut self.directories[index];
        directory.open(function, &code.functions);
        let Some(guesses) = self.guesses.get_mut(distance).filter(|_| code.functions.len() <= MOST_INNER_FUNCTIONS)
        else {
            return;
        };
        let mut guess = |it: &Arc<FunctionInfo>| guesses.extend(it.compiled().is_none().then(|| Arc::downgrade(it)));
        code.functions.iter().rev().for_each(&mut guess);
        function.for_each_mention(|name| {
            let namesakes = directory.by_name.get(name).filter(|all| all.len() <= MOST_NAMESAKES);
            namesakes.into_iter().flatten().filter_map(Weak::upgrade).for_each(|it| guess(&it));
        });
    }
}
