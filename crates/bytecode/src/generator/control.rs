//! Jumps out of statements, and the code that must run on the way: `finally`, iterator closing and disposal.
//!
//! A jump that crosses such a region goes to a label of the region's, which is bound after the region's protected
//! range. So what runs on the way out is never covered by the handlers that are being left.

use smallblock_syntax::Name;

use super::Generator;
use super::builder::{Label, Literal};
use crate::opcode as op;
use crate::{Register, Runtime, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label of the control at index `depth`.
    Jump {
        depth: usize,
        label: Label,
    },
    Return,
}

pub(super) enum Control {
    Target {
        labels: Vec<Name>,
        takes_plain_break: bool,
        on_break: Label,
        on_continue: Option<Label>,
    },
    /// A region with code to run on the way out. A returned value waits in `value`.
    Region {
        value: Register,
        exits: Vec<(Exit, Label)>,
    },
}

/// How a `finally` block was reached; higher values stand for exits.
const NORMAL: u32 = 0;
pub(super) const THROWN: u32 = 1;

impl<'a> Generator<'a> {
    /// Generates a statement that `break`, and `continue` if it has that label, can leave.
    pub(super) fn breakable(
        &mut self,
        labels: Vec<Name>,
        takes_plain_break: bool,
        on_continue: Option<Label>,
        body: impl FnOnce(&mut Self),
    ) {
        let on_break = self.code.label();
        self.controls.push(Control::Target { labels, takes_plain_break, on_break, on_continue });
        body(self);
        self.controls.pop();
        self.code.bind(on_break);
    }

    /// The label that a `break` or `continue` here must jump to.
    pub(super) fn jump_label(&mut self, name: Option<Name>, is_break: bool) -> Label {
        let exit = self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let Control::Target { labels, takes_plain_break, on_break, on_continue } = control else { return None };
            let label = if is_break { *on_break } else { (*on_continue)? };
            name.map_or(*takes_plain_break, |name| labels.contains(&name)).then_some((depth, label))
        });
        let Some((depth, label)) = exit else { unreachable!("the parser has checked that the target exists") };
        self.route(Exit::Jump { depth, label }).map_or(label, |(label, _)| label)
    }

    /// The label and value register of the innermost region that `exit` crosses.
    fn route(&mut self, exit: Exit) -> Option<(Label, Register)> {
        let first = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        self.controls[first..].iter_mut().rev().find_map(|control| {
            let Control::Region { value, exits } = control else { return None };
            let label = exits.iter().find(|(known, _)| *known == exit).map(|&(_, label)| label).unwrap_or_else(|| {
                let label = self.code.label();
                exits.push((exit, label));
                label
            });
            Some((label, *value))
        })
    }

    pub(super) fn return_value(&mut self, value: Source) {
        self.take_exit(Exit::Return, value);
    }

    fn take_exit(&mut self, exit: Exit, mut value: Source) {
        match (self.route(exit), exit) {
            (Some((label, register)), Exit::Return) => {
                self.code.copy(register, value);
                self.code.jump(label);
            }
            (Some((label, _)), _) | (None, Exit::Jump { label, .. }) => self.code.jump(label),
            (None, Exit::Return) => {
                if let Some(coroutine) = self.coroutine.filter(|_| self.is_async_function()) {
                    let promise = self.code.temporary();
                    self.code.runtime(Runtime::AsyncResolve, &[coroutine.into(), value], Some(promise));
                    value = promise.into();
                }
                self.code.emit(op::Return { value });
            }
        }
    }

    /// Generates `body` as a region, and returns the exits that it took.
    pub(super) fn region(&mut self, value: Register, body: impl FnOnce(&mut Self)) -> Vec<(Exit, Label)> {
        self.controls.push(Control::Region { value, exits: Vec::new() });
        self.scoped(body);
        match self.controls.pop() {
            Some(Control::Region { exits, .. }) => exits,
            _ => Vec::new(),
        }
    }

    /// Runs `handler` with the thrown value in `thrown` if `body` throws.
    pub(super) fn try_catch(
        &mut self,
        thrown: Register,
        body: impl FnOnce(&mut Self),
        handler: impl FnOnce(&mut Self),
    ) {
        let (start, done) = (self.code.here(), self.code.label());
        self.scoped(body);
        let end = self.code.here();
        self.code.jump(done);
        self.code.catch(start..end, thrown);
        self.scoped(handler);
        self.code.bind(done);
    }

    /// Repeats the short `cleanup` on each way out of `body`, telling it whether a throw is in flight.
    pub(super) fn with_cleanup(&mut self, body: impl FnOnce(&mut Self), cleanup: impl Fn(&mut Self, bool)) {
        let (value, done) = (self.code.temporary(), self.code.label());
        let start = self.code.here();
        let exits = self.region(value, body);
        let end = self.code.here();
        self.scoped(|this| cleanup(this, false));
        self.code.jump(done);
        for (exit, label) in exits {
            self.code.bind(label);
            self.scoped(|this| {
                cleanup(this, false);
                this.take_exit(exit, value.into());
            });
        }
        self.code.catch(start..end, value);
        cleanup(self, true);
        self.code.emit(op::Throw { value: value.into() });
        self.code.bind(done);
    }

    /// Generates `finalizer` once, for all ways out of `body`. It is given the registers that say how it was reached
    /// and with what value.
    pub(super) fn with_finalizer(
        &mut self,
        body: impl FnOnce(&mut Self),
        finalizer: impl FnOnce(&mut Self, Register, Register),
    ) {
        let (way, value, shared) = (self.code.temporary(), self.code.temporary(), self.code.label());
        self.code.set(value, Literal::Undefined);
        let start = self.code.here();
        let exits = self.region(value, body);
        let end = self.code.here();
        self.code.set(way, Literal::number(NORMAL));
        self.code.jump(shared);
        for (number, &(_, label)) in (THROWN + 1..).zip(&exits) {
            self.code.bind(label);
            self.code.set(way, Literal::number(number));
            self.code.jump(shared);
        }
        self.code.catch(start..end, value);
        self.code.set(way, Literal::number(THROWN));
        self.code.bind(shared);
        self.scoped(|this| finalizer(this, way, value));

        let done = self.code.label();
        self.code.compare_to(way, Literal::number(NORMAL), true, done);
        for (number, (exit, _)) in (THROWN + 1..).zip(exits) {
            let other = self.code.label();
            self.code.compare_to(way, Literal::number(number), false, other);
            self.scoped(|this| this.take_exit(exit, value.into()));
            self.code.bind(other);
        }
        self.code.emit(op::Throw { value: value.into() });
        self.code.bind(done);
    }
}
