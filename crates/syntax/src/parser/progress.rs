//! Parsing a source that is still arriving.
//!
//! A parse of a prefix fails where the text runs out, but the functions that it finished by then stay checked. The next
//! parse steps over them by their records, so only the code between them is read more than once.

use std::sync::Arc;

use bumpalo::Bump;

use super::{Goal, Options, Parser, State};
use crate::names::Names;
use crate::record::{FunctionKind, FunctionRecord};

/// What parses of a source's prefixes have settled. The default is for a source that is parsed in one go.
#[derive(Default)]
pub struct Progress {
    names: Option<Arc<Names>>,
    /// Finished functions that lie in no other finished function, in source order.
    functions: Vec<Arc<FunctionRecord>>,
}

impl Progress {
    /// Reads as much as it can of `prefix`, which extends any earlier one. Errors wait for the parse of the whole source.
    pub fn advance(&mut self, prefix: &[u8], goal: Goal<'_>, options: Options<'_>) {
        // A token that is cut at one of these is illegal, not a different token.
        let length = memchr::memrchr3(b'\n', b';', b'}', prefix).map_or(0, |last| last + 1);
        if length > i32::MAX as usize {
            return;
        }
        let mut state = self.resume(&prefix[..length], goal, options);
        let _ = Parser { state: &mut state, arena: &Bump::new(), is_skipping: true }.program(goal);

        // An arrow is known to have ended only by the token after it, and a private name must meet its class.
        let first_private_use = state.private_uses.first().map_or(u32::MAX, |(_, span)| span.start);
        let settled = state.scanner.previous_end.min(first_private_use);
        state.siblings.retain(|record| record.span.end < settled && !may_affect_outer_code(record, prefix));
        *self = Self { names: Some(state.scanner.names), functions: state.siblings };
    }

    pub(super) fn resume<'s>(&'s self, source: &'s [u8], goal: Goal<'_>, options: Options<'s>) -> State<'s> {
        let mut state = State::new(source, self.names.clone().unwrap_or_else(Names::initial), goal.context(), options);
        state.known_functions = Some(&*self.functions).filter(|functions| !functions.is_empty());
        state
    }
}

/// An `await` among an arrow's parameters is an error if the code around it turns out to be an async arrow's parameters.
fn may_affect_outer_code(record: &FunctionRecord, source: &[u8]) -> bool {
    let head = &source[record.span.start as usize..record.body_start as usize];
    record.kind == FunctionKind::Arrow && (head.contains(&b'\\') || head.windows(5).any(|word| word == b"await"))
}
