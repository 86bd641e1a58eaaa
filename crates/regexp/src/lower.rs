//! Lowers [`Term`]s to a [`Program`].
//!
//! Each term is lowered knowing what may follow it. A choice whose branches cannot start with the same code unit
//! pushes no frame, and a loop never gives back code units that its follower cannot start with.

use crate::Flags;
use crate::ast::{Pattern, Quantifier, UNBOUNDED};
use crate::builder::{Builder, Label};
use crate::charset::{CharSet, LAST_SURROGATE, LEAD_SURROGATES, MAX_CODE_POINT};
use crate::input::Width;
use crate::next::{LAST_BUCKET, Next};
use crate::prefilter::Prefilter;
use crate::program::{Op, Program, Register, UNSET};
use crate::term::{Kind, Term};

/// The fewest independent families of alternatives that are worth a jump table.
const MIN_SWITCH_FAMILIES: usize = 4;

pub fn lower(pattern: &Pattern, root: &Term, flags: Flags, width: Width) -> Program {
    let exhausted = 2 * pattern.capture_count;
    let mut lowering = Lowering {
        out: Builder::new(),
        width,
        pairs: width == Width::Utf16 && flags.either_unicode(),
        register_count: exhausted + 1,
        closed: vec![false; pattern.capture_count as usize],
        leading: if pattern.has_backreferences { None } else { leading_term(root) },
    };
    if lowering.pairs && root.first_before(Next::ANYTHING).buckets().any(|bucket| bucket == LAST_BUCKET) {
        lowering.out.test_here(Op::OutsidePair);
    }
    lowering.out.store_position(0);
    lowering.term(root, Context { follow: Next::ANYTHING, backward: false, optional: false });
    lowering.out.store_position(1);
    lowering.out.test(Op::Accept);
    let (instructions, sets, switches) = lowering.out.finish();
    let anchored = root.is_anchored(true);
    Program {
        instructions,
        sets,
        switches,
        register_count: lowering.register_count as usize,
        exhausted,
        min_length: root.min_length as usize,
        anchored,
        #[cfg(native)]
        native: Default::default(),
        reach: if root.is_anchored(false) { root.max_length } else { UNBOUNDED } as usize,
        prefilter: if anchored { None } else { Prefilter::new(root, width) },
    }
}

/// The term with which every match starts to consume. If it is an unbounded span and an attempt fails, a later start
/// within the same run would only try some of the same continuations again.
fn leading_term(term: &Term) -> Option<&Term> {
    match &term.kind {
        Kind::Sequence(terms) => leading_term(terms.iter().find(|term| term.max_length > 0)?),
        Kind::Capture(_, body) => leading_term(body),
        _ => Some(term),
    }
}

/// The set as a value and the one bit that may differ from it, if it is that simple.
fn as_literal(set: &CharSet) -> Option<(u32, u32)> {
    let (a, b) = match *set.ranges() {
        [(a, b)] if b - a <= 1 => (a, b),
        [(a, a_last), (b, b_last)] if a == a_last && b == b_last => (a, b),
        _ => return None,
    };
    ((a ^ b).count_ones() <= 1).then_some((a | b, a ^ b))
}

#[derive(Clone, Copy)]
struct Context {
    follow: Next,
    backward: bool,
    /// Whether a match could skip or repeat this term, so that backtracking must undo its captures.
    optional: bool,
}

impl Context {
    /// `next`, which describes reading forward, if that is the direction.
    fn known(&self, next: Next) -> Next {
        if self.backward { Next::ANYTHING } else { next }
    }

    fn first(&self, term: &Term) -> Next {
        self.known(term.first_before(self.follow))
    }
}

struct Lowering<'a> {
    out: Builder,
    width: Width,
    /// Whether a surrogate pair is one character.
    pairs: bool,
    register_count: u32,
    /// The groups lowered so far. A reference to any other one always finds it unset.
    closed: Vec<bool>,
    leading: Option<&'a Term>,
}

impl Lowering<'_> {
    fn register_pair(&mut self) -> Register {
        self.register_count += 2;
        self.register_count - 2
    }

    fn term(&mut self, term: &Term, context: Context) {
        let backward = context.backward;
        match &term.kind {
            Kind::Unit(_) => self.text(std::slice::from_ref(term), backward),
            Kind::CodePoint(set) => {
                let set = self.out.set(set);
                self.out.emit(Op::CodePoint { set, backward });
            }
            &Kind::Peek { ref set, behind, edge } => {
                let set = self.out.set(set);
                self.out.test_here(Op::Peek { set, behind, edge });
            }
            &Kind::Boundary { ref word, negated } => {
                let word = self.out.set(word);
                self.out.test_here(Op::Boundary { word, negated });
            }
            Kind::Sequence(terms) => self.sequence(terms, context),
            Kind::Alternatives(terms) => self.alternatives(terms, context),
            &Kind::Capture(group, ref body) => {
                if context.optional {
                    self.out.emit(Op::Preserve(2 * group));
                }
                self.out.store_position(2 * group + u32::from(backward));
                self.term(body, context);
                self.out.store_position(2 * group + u32::from(!backward));
                self.closed[group as usize] = true;
            }
            &Kind::Look { behind, negated, ref body } => self.look(behind, negated, body, context.optional),
            &Kind::Repeat(quantifier, ref body) => {
                let leading = self.leading.is_some_and(|leading| std::ptr::eq(leading, term));
                if !self.span(quantifier, body, leading, context) {
                    self.repeat(quantifier, body, context);
                }
            }
            &Kind::Backreference(group, case) if self.closed[group as usize] => {
                self.out.emit(Op::Backreference { start: 2 * group, case, backward });
                if self.pairs {
                    self.out.test_here(Op::OutsidePair);
                }
            }
            Kind::Backreference(..) => {}
        }
    }

    /// Lowers a run of [`Kind::Unit`]s with one bounds check, comparing up to four bytes at a time.
    #[inline(never)]
    fn text(&mut self, terms: &[Term], backward: bool) {
        let length = terms.len() as i32;
        let mut offset = self.out.consume(if backward { -length } else { length });
        let mut rest = terms;
        while let Some(set) = rest.first().and_then(Term::unit) {
            let literals = rest.iter().take(4 / self.width.size()).map_while(|term| as_literal(term.unit()?));
            let count = literals.clone().count().checked_ilog2().map_or(0, |power| 1 << power);
            if count > 0 {
                let (mut value, mut ignored) = (0, 0);
                for (index, literal) in literals.take(count).enumerate() {
                    value |= literal.0 << (8 * self.width.size() * index);
                    ignored |= literal.1 << (8 * self.width.size() * index);
                }
                self.out.test(Op::Literal { offset, count: count as u8, value, ignored });
            } else if !set.covers(0, self.width.max_unit()) {
                let set = self.out.set(set);
                self.out.test(Op::Class { offset, set });
            }
            offset += count.max(1) as i32;
            rest = &rest[count.max(1)..];
        }
    }

    #[inline(never)]
    fn sequence(&mut self, terms: &[Term], mut context: Context) {
        let mut steps = Vec::new();
        for run in terms.chunk_by(|a, b| a.unit().is_some() && b.unit().is_some()).rev() {
            steps.push((run, context));
            context.follow = context.first(&run[0]);
        }
        if !context.backward {
            steps.reverse();
        }
        for (run, context) in steps {
            match run {
                [term] => self.term(term, context),
                _ => self.text(run, context.backward),
            }
        }
    }

    /// Starts a branch that needs `wanted` next, with `alternative`, which needs `others`, to fall back on.
    /// `branch` is the term that is lowered straight afterwards, if there is one.
    fn choose(&mut self, wanted: Next, others: Next, alternative: Label, branch: Option<&Term>, context: &Context) {
        let tests_itself = branch.is_some_and(|term| match &term.kind {
            Kind::Sequence(terms) => terms.first().and_then(Term::unit).is_some(),
            _ => term.unit().is_some(),
        });
        let (wanted, others) = (context.known(wanted), context.known(others));
        if !tests_itself && wanted != Next::ANYTHING {
            let set = self.out.set(&wanted.units(self.width.max_unit()));
            self.out.branch(Op::Peek { set, behind: false, edge: wanted.end }, alternative);
        }
        let ambiguous = wanted.overlaps(others);
        if ambiguous || tests_itself {
            self.out.fall_back_to(alternative, ambiguous);
        }
    }

    #[inline(never)]
    fn alternatives(&mut self, terms: &[Term], context: Context) {
        let context = Context { optional: true, ..context };
        let done = self.out.label();
        for (label, family) in self.dispatch(terms, &context) {
            self.out.bind(label);
            let mut later = vec![Next::NOTHING; family.len()];
            for index in (1..family.len()).rev() {
                later[index - 1] = later[index] | context.first(family[index]);
            }
            for (index, &term) in family.iter().enumerate() {
                let next = self.out.label();
                if index + 1 < family.len() {
                    self.choose(context.first(term), later[index], next, Some(term), &context);
                }
                self.term(term, context);
                self.out.branch(Op::Jump, done);
                self.out.bind(next);
            }
        }
        self.out.bind(done);
    }

    /// Splits alternatives into families that cannot start alike, and jumps to the right one, if that pays.
    #[inline(never)]
    fn dispatch<'t>(&mut self, terms: &'t [Term], context: &Context) -> Vec<(Label, Vec<&'t Term>)> {
        let mut starts: Vec<Next> = Vec::new();
        for mut first in terms.iter().map(|term| context.first(term)).filter(|&first| first != Next::NOTHING) {
            let own = first;
            starts.extract_if(.., |start| start.overlaps(own)).for_each(|start| first = first | start);
            starts.push(first);
        }
        if starts.len() < MIN_SWITCH_FAMILIES {
            return vec![(self.out.label(), terms.iter().collect())];
        }
        let (mut table, mut at_end) = ([Label::BACKTRACK; 256], Label::BACKTRACK);
        let mut families = Vec::new();
        for start in starts {
            let label = self.out.label();
            start.buckets().for_each(|bucket| table[bucket as usize] = label);
            if start.end {
                at_end = label;
            }
            families.push((label, terms.iter().filter(|term| context.first(term).overlaps(start)).collect()));
        }
        self.out.switch(table, at_end);
        families
    }

    #[inline(never)]
    fn look(&mut self, behind: bool, negated: bool, body: &Term, optional: bool) {
        // The cut discards the frames that would undo the body's captures.
        for group in body.groups.clone() {
            self.out.emit(Op::Preserve(2 * group));
        }
        let height = self.register_pair();
        let done = self.out.label();
        self.out.emit(Op::Mark(height));
        if negated {
            self.out.fall_back_to(done, true);
        } else {
            self.out.store_position(height + 1);
        }
        self.term(body, Context { follow: Next::ANYTHING, backward: behind, optional: optional || negated });
        self.out.emit(Op::Cut(height));
        self.out.emit(if negated { Op::Jump } else { Op::LoadPosition(height + 1) });
        self.out.bind(done);
    }

    /// Lowers a loop over single characters to one instruction, if it has the right form.
    #[inline(never)]
    fn span(&mut self, quantifier: Quantifier, body: &Term, leading: bool, context: Context) -> bool {
        let Quantifier { min, max, greedy } = quantifier;
        let ambiguous = min != max && body.first.overlaps(context.follow);
        // A lazy loop that its follower cannot interrupt stops where a greedy one does.
        if context.backward || (ambiguous && !greedy) {
            return false;
        }
        let takes_every_pair =
            |set: &CharSet| set.covers(LEAD_SURROGATES, LAST_SURROGATE) && set.covers(0x10000, MAX_CODE_POINT);
        let set = match &body.kind {
            Kind::Unit(set) => self.out.set(set),
            Kind::CodePoint(set) if min <= 1 && max == UNBOUNDED && takes_every_pair(set) => {
                self.out.set(&set.clone().up_to(0xFFFF))
            }
            _ => return false,
        };
        let retreat = ambiguous.then(|| self.out.set(&context.follow.units(self.width.max_unit())));
        self.out.emit(Op::Span { set, min, max, retreat, exhausts: leading && max == UNBOUNDED });
        if ambiguous && body.unit().is_none() {
            self.out.test_here(Op::OutsidePair);
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    #[inline(never)]
    fn repeat(&mut self, quantifier: Quantifier, body: &Term, context: Context) {
        let Quantifier { min, max, greedy } = quantifier;
        let may_be_empty = body.min_length == 0;
        let counted = min > u32::from(!may_be_empty) || (max != 1 && max != UNBOUNDED);
        let (head, iteration, exit) = (self.out.label(), self.out.label(), self.out.label());
        let count = if counted || may_be_empty { self.register_pair() } else { 0 };
        let start = count + 1;

        if counted {
            self.out.emit(Op::Preserve(count));
            self.out.emit(Op::Set(count, 0));
        } else if min == 1 {
            self.out.branch(Op::Jump, iteration);
        }
        self.out.bind(head);
        if counted && min > 0 {
            self.out.branch(Op::JumpIfBelow(count, min), iteration);
        }
        if counted && max != UNBOUNDED {
            self.out.branch(Op::JumpIfAtLeast(count, max), exit);
        }
        if greedy {
            self.choose(
                body.first,
                context.follow,
                exit,
                (min == 0 && !counted && !may_be_empty && body.groups.is_empty()).then_some(body),
                &context,
            );
        } else {
            // The loop cannot end before a unit that its follower does not start with.
            if let Some(set) = body.unit().filter(|_| !counted && max == UNBOUNDED && !context.backward) {
                let set = self.out.set(&set.difference(&context.follow.units(self.width.max_unit())));
                self.out.emit(Op::Span { set, min: 0, max, retreat: None, exhausts: false });
            }
            self.choose(context.follow, body.first, iteration, None, &context);
            self.out.branch(Op::Jump, exit);
        }
        if min > 0 || !greedy {
            self.out.bind(iteration);
        }

        if counted || may_be_empty {
            self.out.emit(Op::Preserve(count));
        }
        if counted {
            self.out.emit(Op::Increment(count));
        }
        if may_be_empty {
            self.out.store_position(start);
        }
        for group in body.groups.clone().filter(|&group| max > 1 && !body.always_captures(group)) {
            self.out.emit(Op::Preserve(2 * group));
            self.out.emit(Op::Set(2 * group, UNSET));
            self.out.emit(Op::Set(2 * group + 1, UNSET));
        }
        let follow = if max == 1 { context.follow } else { context.follow | body.first };
        self.term(body, Context { follow, optional: true, ..context });
        if may_be_empty {
            let allowed = self.out.label();
            if min > 0 {
                self.out.branch(Op::JumpIfBelow(count, min + 1), allowed);
            }
            self.out.emit(Op::JumpIfAtPosition(start));
            self.out.bind(allowed);
        }
        if max > 1 {
            self.out.branch(Op::Loop, head);
        }
        self.out.bind(exit);
    }
}
