//! Loads all that a module imports.
//!
//! Reading goes breadth first, so that many texts are at hand to be compiled side by side. The loader is asked the same
//! questions in the same order however fast that goes. The error that counts is the first that a depth-first walk meets.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use smallblock_bytecode::ModuleRequest;

use super::loading::{self, Lookup, Read};
use super::{ModuleId, Status};
use crate::script::PendingModule;
use crate::{Completion, List, Vm, gc};

/// What a request has led to, as an index in `Search::outcomes`. Requests for one module share it.
type Answer = usize;

#[derive(Clone, Copy)]
enum Outcome {
    Compiling,
    Loaded(ModuleId),
    /// An index in `Search::errors`.
    Failed(usize),
}

struct Search {
    outcomes: Vec<Outcome>,
    errors: List,
    /// By the name that was read, and whether as JSON.
    reads: HashMap<(String, bool), Answer>,
    /// For each request of each module that has been visited.
    answers: HashMap<ModuleId, Vec<Answer>>,
    /// The answers whose modules are yet to be visited.
    unvisited: VecDeque<Answer>,
    compiling: HashMap<Answer, PendingModule>,
    /// The length of their texts.
    compiling_bytes: usize,
}

/// Loads everything that `root` needs, and lists the modules that are not linked yet, dependencies first.
pub(super) fn load(vm: &mut Vm, root: ModuleId) -> Completion<Vec<ModuleId>> {
    let mut search = Search {
        outcomes: vec![Outcome::Loaded(root)],
        errors: List::new(vm),
        reads: HashMap::default(),
        answers: HashMap::default(),
        unvisited: VecDeque::from([0]),
        compiling: HashMap::default(),
        compiling_bytes: 0,
    };
    while let Some(answer) = search.unvisited.pop_front() {
        if let Outcome::Loaded(module) = search.finish(vm, answer)? {
            search.visit(vm, module)?;
        }
    }
    search.list(vm, root)
}

impl Search {
    /// Holds back a thrown value. Only termination goes on.
    fn settle(&mut self, vm: &mut Vm, result: Completion<ModuleId>) -> Completion<Outcome> {
        result.map(Outcome::Loaded).or_else(|thrown| {
            let error = vm.catch(thrown)?;
            self.errors.push(vm, error).map(|()| Outcome::Failed(self.errors.len() - 1))
        })
    }

    fn add(&mut self, vm: &mut Vm, read: Completion<Read>) -> Completion<Answer> {
        let outcome = match read {
            Ok(Read::Compiling(pending)) => {
                self.compiling_bytes += pending.source().text.len();
                self.compiling.insert(self.outcomes.len(), pending);
                gc::afford(vm, self.compiling_bytes).map(|()| Outcome::Compiling)
            }
            Ok(Read::Registered(module)) => Ok(Outcome::Loaded(module)),
            Err(thrown) => self.settle(vm, Err(thrown)),
        };
        self.outcomes.push(outcome?);
        Ok(self.outcomes.len() - 1)
    }

    fn finish(&mut self, vm: &mut Vm, answer: Answer) -> Completion<Outcome> {
        if let Some(pending) = self.compiling.remove(&answer) {
            self.compiling_bytes -= pending.source().text.len();
            let module = loading::register_pending(vm, pending);
            self.outcomes[answer] = self.settle(vm, module)?;
        }
        Ok(self.outcomes[answer])
    }

    fn visit(&mut self, vm: &mut Vm, id: ModuleId) -> Completion<()> {
        let module = id.get(vm);
        let is_new = module.status == Status::Unlinked && !self.answers.contains_key(&id);
        let Some(code) = module.code.clone().filter(|_| is_new) else { return Ok(()) };
        let mut answers = Vec::with_capacity(code.requests.len());
        for (index, request) in code.requests.iter().enumerate() {
            let answer = match id.get(vm).dependencies.get(index).copied() {
                Some(known) => self.add(vm, Ok(Read::Registered(known)))?,
                None => self.ask(vm, request, &code.function.source.name)?,
            };
            answers.push(answer);
            if request.is_source {
                self.finish(vm, answer)?;
            } else {
                self.unvisited.push_back(answer);
            }
        }
        self.answers.insert(id, answers);
        Ok(())
    }

    fn ask(&mut self, vm: &mut Vm, request: &ModuleRequest, referrer: &str) -> Completion<Answer> {
        let found = loading::wants_json(vm, request).and_then(|is_json| {
            Ok((loading::look_up(vm, &request.specifier.to_string(), referrer, is_json)?, is_json))
        });
        let key = match found {
            Ok((Lookup::Unread(name), is_json)) => (name, is_json),
            Ok((Lookup::Known(module), _)) => return self.add(vm, Ok(Read::Registered(module))),
            Err(thrown) => return self.add(vm, Err(thrown)),
        };
        if let Some(&answer) = self.reads.get(&key) {
            return Ok(answer);
        }
        let read = loading::read(vm, &key.0, key.1);
        self.add(vm, read).inspect(|&answer| _ = self.reads.insert(key, answer))
    }

    /// Gives the modules their dependencies, up to the first that failed.
    fn list(&self, vm: &mut Vm, root: ModuleId) -> Completion<Vec<ModuleId>> {
        let (mut unlinked, mut seen, mut path) = (Vec::new(), HashSet::from_iter([root]), vec![(root, 0)]);
        let mut wanted_source = None;
        while let Some((id, next)) = path.pop() {
            let module = id.get(vm);
            let Some(code) = module.code.as_ref().filter(|_| module.status == Status::Unlinked) else { continue };
            let Some(request) = code.requests.get(next) else {
                unlinked.push(id);
                continue;
            };
            let dependency = match self.outcomes[self.answers[&id][next]] {
                Outcome::Loaded(dependency) => dependency,
                Outcome::Failed(error) => return Err(vm.throw(self.errors[error])),
                Outcome::Compiling => unreachable!("the search finishes each answer"),
            };
            if next == module.dependencies.len() {
                module.dependencies.push(dependency);
            }
            path.push((id, next + 1));
            if request.is_source {
                wanted_source = Some(dependency);
            } else if seen.insert(dependency) {
                path.push((dependency, 0));
            }
        }
        wanted_source.map_or(Ok(unlinked), |module| Err(loading::no_source(vm, module)))
    }
}
