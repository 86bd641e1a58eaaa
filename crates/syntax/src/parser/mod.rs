//! The recursive-descent parser: its state, its entry points, and the token-level steps that all rules share.
//!
//! The pre-parser is this same parser building into a scratch arena that is emptied after each function. No rule
//! backtracks: what may turn out to be a pattern or arrow parameters is parsed as an expression and checked afterwards.

mod classes;
mod declarations;
mod expressions;
mod functions;
mod literals;
mod modules;
mod patterns;
mod progress;
mod statements;

use std::sync::Arc;

use bumpalo::Bump;
pub use progress::Progress;

use crate::ast::{Block, Expr, Expression, ExpressionKind, Function, ModuleLinks, Program, Span, Text};
use crate::error::Error;
use crate::limits::Limits;
use crate::names::{Name, Names};
use crate::record::{Context, FunctionRecord};
use crate::scanner::{Problem, Scanner};
use crate::scope::{Scope, ScopeKind};
use crate::scope_builder::ScopeBuilder;
use crate::token::{Kind, Token};

/// Checks a regular-expression literal. The error is the whole message.
pub type RegExpValidator = fn(pattern: &[u16], flags: &str) -> Result<(), String>;

#[derive(Clone, Copy)]
pub struct Options<'l> {
    pub limits: Limits<'l>,
    pub validate_regexp: RegExpValidator,
}

#[derive(Clone, Copy)]
pub enum Goal<'g> {
    Script,
    Module,
    /// `context` is the caller's, or empty for an indirect `eval`.
    Eval {
        context: Context,
        has_private_name: &'g dyn Fn(&[u8]) -> bool,
    },
    /// Text put together by the `Function` constructor: one function expression, which does not bind its name and
    /// whose body must open at `body_start`, so that neither parameters nor body can close the other.
    DynamicFunction {
        body_start: u32,
    },
}

impl Goal<'_> {
    fn context(self) -> Context {
        match self {
            Self::Module => Context::STRICT | Context::MODULE | Context::AWAIT,
            Self::Eval { context, .. } => context & Context::INHERITED_BY_EVAL,
            Self::Script | Self::DynamicFunction { .. } => Context::empty(),
        }
    }
}

#[derive(Debug)]
pub struct Parsed<T> {
    pub root: T,
    pub names: Arc<Names>,
    /// The records of the functions that appear in the tree.
    pub functions: Vec<Arc<FunctionRecord>>,
    /// The bytes of the new records and names, which outlive the tree.
    pub kept_bytes: usize,
}

/// How many bytes of source are read between two questions to the supervisor.
const SUPERVISED_STRETCH: u32 = 4096;
/// What the open scopes hold for a name, at a guess.
const BYTES_PER_NAME: usize = 64;

/// Checks a whole source, and builds the tree of its top level and of the functions likely to be called at once.
pub fn parse_program<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    goal: Goal<'_>,
    options: Options<'a>,
    progress: &'a Progress,
) -> Result<Parsed<Program<'a>>, Error> {
    run(arena, progress.resume(source, goal, options), |parser| parser.program(goal))
}

/// Checks a whole source, and builds the tree of every function in the same pass.
pub fn parse_in_full<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    goal: Goal<'_>,
    options: Options<'a>,
) -> Result<Parsed<Program<'a>>, Error> {
    let state = State { builds_every_tree: true, ..State::new(source, Names::initial(), goal.context(), options) };
    run(arena, state, |parser| parser.program(goal))
}

/// Builds the tree of one function of a source that [`parse_program`] accepted. Only a limit can make it fail.
pub fn parse_function<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    names: &Arc<Names>,
    record: &'a FunctionRecord,
    limits: Limits<'a>,
) -> Result<Parsed<&'a Function<'a>>, Error> {
    let options = Options { limits, validate_regexp: |_, _| Ok(()) };
    let mut state = State::new(source, names.clone(), record.context, options);
    state.known_functions = Some(&record.inner);
    state.checkpoint += record.parameters_start;
    run(arena, state, |parser| parser.reenter(record))
}

fn run<'a, T>(
    arena: &'a Bump,
    mut state: State<'a>,
    rule: impl FnOnce(&mut Parser<'_, 'a, 'a>) -> Parse<T>,
) -> Result<Parsed<T>, Error> {
    let root = rule(&mut Parser { state: &mut state, arena, is_skipping: false });
    let kept_bytes = state.kept_bytes();
    state.scopes.release();
    if state.is_stopped {
        return Err(Error::stopped());
    }
    Ok(Parsed {
        root: root.map_err(|error| *error)?,
        names: state.scanner.names,
        functions: state.functions,
        kept_bytes,
    })
}

type Parse<T> = Result<T, Box<Error>>;
type List<'a, T> = bumpalo::collections::Vec<'a, T>;

#[cold]
fn fail<T>(span: Span, message: impl Into<String>) -> Parse<T> {
    Err(Box::new(Error::syntax(span, message)))
}

/// What belongs to the innermost function, and is set aside while one inside it is parsed.
#[derive(Clone, Copy, Default)]
struct FunctionState {
    context: Context,
    first_label: usize,
    /// The last of each, for the rules that forbid them in what turns out to be parameters.
    last_yield: Span,
    last_await: Span,
    last_await_identifier: Span,
    /// The end of the last variable that was the target of an assignment.
    last_assignment: u32,
    duplicate_parameter: Option<Span>,
}

struct Label {
    name: Name,
    /// Where the labeled statement starts, after any further labels.
    body_start: u32,
    is_loop: bool,
}

/// Everything that outlives the tree of a skipped function.
struct State<'s> {
    scanner: Scanner<'s>,
    scopes: ScopeBuilder,
    options: Options<'s>,
    function: FunctionState,
    labels: Vec<Label>,
    /// What is wrong with the literal being parsed unless it turns out to be a pattern.
    unless_pattern: Option<Problem>,
    /// Uses of private names that no class has declared yet.
    private_uses: Vec<(Name, Span)>,
    /// The records of finished functions whose enclosing function is still open.
    siblings: Vec<Arc<FunctionRecord>>,
    functions: Vec<Arc<FunctionRecord>>,
    /// When a function is parsed again, the records of its inner functions that are still ahead.
    known_functions: Option<&'s [Arc<FunctionRecord>]>,
    /// A function that starts here is probably called at once.
    eager_start: Option<u32>,
    builds_every_tree: bool,
    spare_arenas: Vec<Bump>,
    /// The supervisor is asked when the scanner gets this far.
    checkpoint: u32,
    is_stopped: bool,
    record_bytes: usize,
    /// The trees of the functions around the one that is being skipped.
    outer_tree_bytes: usize,
    /// How many names were known before the parse.
    inherited_names: usize,
}

impl<'s> State<'s> {
    fn new(source: &'s [u8], names: Arc<Names>, context: Context, options: Options<'s>) -> Self {
        Self {
            inherited_names: names.count(),
            scanner: Scanner::new(source, names, context.contains(Context::MODULE)),
            scopes: ScopeBuilder::acquire(),
            options,
            function: FunctionState { context, ..FunctionState::default() },
            labels: Vec::new(),
            unless_pattern: None,
            private_uses: Vec::new(),
            siblings: Vec::new(),
            functions: Vec::new(),
            known_functions: None,
            eager_start: None,
            builds_every_tree: false,
            spare_arenas: Vec::new(),
            checkpoint: SUPERVISED_STRETCH,
            is_stopped: false,
            record_bytes: 0,
            outer_tree_bytes: 0,
        }
    }

    fn kept_bytes(&self) -> usize {
        let names = &self.scanner.names;
        self.record_bytes + if names.count() == self.inherited_names { 0 } else { names.size() }
    }
}

struct Parser<'p, 's: 'a, 'a> {
    state: &'p mut State<'s>,
    arena: &'a Bump,
    /// The tree being built will be thrown away.
    is_skipping: bool,
}

impl<'s, 'a> Parser<'_, 's, 'a> {
    fn program(&mut self, goal: Goal<'_>) -> Parse<Program<'a>> {
        if self.state.scanner.source.len() > i32::MAX as usize {
            return fail(Span::default(), "Source is too long");
        }
        self.state.scanner.start();
        let kind = match goal {
            Goal::Module => ScopeKind::Module,
            Goal::Eval { .. } => ScopeKind::Eval,
            Goal::Script | Goal::DynamicFunction { .. } => ScopeKind::Script,
        };
        self.open_scope(kind);
        let mut module = ModuleLinks::default();
        let body = match goal {
            Goal::Module => self.module_items(&mut module)?,
            Goal::DynamicFunction { body_start } => self.dynamic_function(body_start)?,
            Goal::Script | Goal::Eval { .. } => self.body_statements(Kind::End, true)?,
        };
        for &(name, span) in &self.state.private_uses {
            if !matches!(goal, Goal::Eval { has_private_name, .. } if has_private_name(self.names().text(name))) {
                let name = self.names().display(name);
                return fail(span, format!("Private field '{name}' must be declared in an enclosing class"));
            }
        }
        Ok(Program {
            block: Block { scope: self.close_scope(), body },
            is_strict: self.is_strict(),
            has_top_level_await: self.state.function.last_await.end != 0,
            module,
        })
    }

    #[inline(always)]
    fn token(&self) -> &Token {
        &self.state.scanner.token
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        self.token().kind
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.token().span.start
    }

    #[inline(always)]
    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.state.scanner.previous_end }
    }

    /// Every loop of the parser passes here.
    #[inline(never)]
    fn advance(&mut self) {
        if self.token().span.end < self.state.checkpoint {
            self.state.scanner.advance()
        } else {
            self.advance_if_allowed()
        }
    }

    /// Once the supervisor refuses, every token is illegal, which ends the parse as any error does.
    #[cold]
    fn advance_if_allowed(&mut self) {
        let state = &mut *self.state;
        let scope_bytes = size_of_val(&*state.scopes.references)
            + size_of_val(&*state.private_uses)
            + (state.scanner.names.count() - state.inherited_names) * BYTES_PER_NAME;
        let bytes = state.kept_bytes() + state.outer_tree_bytes + self.arena.allocated_bytes() + scope_bytes;
        state.is_stopped = state.is_stopped || !state.options.limits.supervisor.allows(bytes);
        if state.is_stopped {
            state.scanner.token.kind = Kind::Illegal;
        } else {
            state.checkpoint = state.scanner.token.span.end + SUPERVISED_STRETCH;
            state.scanner.advance();
        }
    }

    fn peek(&mut self) -> Token {
        self.state.scanner.peek()
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    /// Whether the token is this contextual keyword.
    #[inline]
    fn at_word(&self, word: Name) -> bool {
        is_word(self.token(), word)
    }

    fn eat_word(&mut self, word: Name) -> bool {
        self.at_word(word) && self.eat(Kind::Identifier)
    }

    fn expect_word(&mut self, word: Name) -> Parse<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected() }
    }

    #[inline]
    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::RightBrace | Kind::End) || self.token().after_newline
    }

    #[inline]
    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(Kind::Semicolon) || self.at_statement_end() {
            return Ok(());
        }
        let Span { start, end } = self.state.function.last_await_identifier;
        if end != 0 && end == self.state.scanner.previous_end {
            let message = "await is only valid in async functions and the top level bodies of modules";
            return fail(Span { start, end }, message);
        }
        self.unexpected()
    }

    fn unexpected<T>(&self) -> Parse<T> {
        Err(self.unexpected_token())
    }

    #[cold]
    fn unexpected_token(&self) -> Box<Error> {
        let token = self.token();
        let text = String::from_utf8_lossy(self.source(token.span));
        let message = match token.kind {
            Kind::Illegal => {
                let Problem { mut span, message } = self.state.scanner.problem;
                // The scanner counts bytes, and may have stopped inside a character.
                let rest = self.state.scanner.source.iter().skip(span.end as usize);
                span.end += rest.take_while(|&byte| byte & 0xc0 == 0x80).count() as u32;
                return Box::new(Error::syntax(span, message));
            }
            Kind::End => "Unexpected end of input".into(),
            Kind::Number | Kind::BigInt => "Unexpected number".into(),
            Kind::String => "Unexpected string".into(),
            Kind::Backtick => "Unexpected template string".into(),
            Kind::EscapedKeyword => ESCAPED_KEYWORD.into(),
            Kind::Enum => RESERVED_WORD.into(),
            Kind::Identifier if token.name == Name::AWAIT => RESERVED_WORD.into(),
            Kind::Identifier if token.name.is_strict_reserved() && self.is_strict() => STRICT_RESERVED_WORD.into(),
            Kind::Identifier | Kind::PrivateName => format!("Unexpected identifier '{text}'"),
            _ => format!("Unexpected token '{text}'"),
        };
        Box::new(Error::syntax(token.span, message))
    }

    #[inline(always)]
    fn check_stack(&self) -> Parse<()> {
        #[cold]
        fn too_deep(span: Span) -> Box<Error> {
            Box::new(Error::too_deep(span))
        }
        if self.state.options.limits.stack.is_exceeded() { Err(too_deep(self.token().span)) } else { Ok(()) }
    }

    #[inline(always)]
    fn allows(&self, context: Context) -> bool {
        self.state.function.context.intersects(context)
    }

    #[inline(always)]
    fn is_strict(&self) -> bool {
        self.allows(Context::STRICT)
    }

    /// Runs `rule` with more allowed, or required, than around it.
    fn within<T>(&mut self, added: Context, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let outer = self.state.function.context;
        self.state.function.context |= added;
        let result = rule(self);
        self.state.function.context = outer;
        result
    }

    fn names(&self) -> &Names {
        &self.state.scanner.names
    }

    #[inline]
    fn source(&self, span: Span) -> Text<'a> {
        &self.state.scanner.source[span.start as usize..span.end as usize]
    }

    /// The value of the current token, an identifier name or a string.
    #[inline]
    fn token_text(&self) -> Text<'a> {
        let Token { kind, span, escaped, .. } = *self.token();
        if escaped {
            return self.arena.alloc_slice_copy(&self.state.scanner.buffer);
        }
        let quote = u32::from(kind == Kind::String);
        self.source(Span { start: span.start + quote, end: span.end - quote })
    }

    fn list<T>(&self) -> List<'a, T> {
        List::new_in(self.arena)
    }

    /// An expression that runs from `start` through the last token consumed.
    #[inline(always)]
    fn node(&self, start: u32, kind: ExpressionKind<'a>) -> Expr<'a> {
        let (span, assigns) = (self.span_from(start), self.state.function.last_assignment > start);
        self.arena.alloc_with(|| Expression { kind, span, parenthesized: false, assigns })
    }

    /// An expression that is just the current token.
    #[inline(always)]
    fn leaf(&mut self, kind: ExpressionKind<'a>) -> Expr<'a> {
        let span = self.token().span;
        let leaf = self.arena.alloc_with(|| Expression { kind, span, parenthesized: false, assigns: false });
        self.advance();
        leaf
    }

    fn open_scope(&mut self, kind: ScopeKind) {
        let start = self.start();
        self.state.scopes.open(kind, start);
    }

    fn close_scope(&mut self) -> Scope<'a> {
        self.close_named_scope(None)
    }

    fn close_named_scope(&mut self, own_name: Option<Name>) -> Scope<'a> {
        self.state.scopes.close(own_name, (!self.is_skipping).then_some(self.arena))
    }

    /// Checks that `name` may be used as an identifier here.
    fn check_identifier(&mut self, name: Name, span: Span) -> Parse<()> {
        match name {
            Name::AWAIT if self.allows(Context::AWAIT | Context::MODULE | Context::STATIC_BLOCK) => {
                return fail(span, RESERVED_WORD);
            }
            Name::AWAIT => self.state.function.last_await_identifier = span,
            _ if name.is_strict_reserved() && self.is_strict() => return fail(span, STRICT_RESERVED_WORD),
            Name::YIELD if self.allows(Context::YIELD) => return fail(span, "Unexpected identifier 'yield'"),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn identifier(&mut self) -> Parse<(Name, Span)> {
        let Token { kind, name, span, .. } = *self.token();
        if kind != Kind::Identifier {
            return self.unexpected();
        }
        if !name.is_ordinary() {
            self.check_identifier(name, span)?;
        }
        self.advance();
        Ok((name, span))
    }
}

#[inline]
fn is_word(token: &Token, word: Name) -> bool {
    token.kind == Kind::Identifier && token.name == word && !token.escaped
}

const ESCAPED_KEYWORD: &str = "Keyword must not contain escaped characters";
const RESERVED_WORD: &str = "Unexpected reserved word";
const STRICT_RESERVED_WORD: &str = "Unexpected strict mode reserved word";
const STRICT_EVAL_OR_ARGUMENTS: &str = "Unexpected eval or arguments in strict mode";
