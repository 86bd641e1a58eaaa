//! Work that needs JavaScript's own rules, done in an isolate that the program can neither see nor tamper with.

use std::sync::LazyLock;
use std::time::Duration;

use smallblock::{Context, FromJs, Function, IntoArguments, Isolate, Options, Result, Tier};

/// A client's pattern may backtrack for ever.
const TIME_LIMIT: Duration = Duration::from_secs(2);

static SCRATCH: LazyLock<Context> = LazyLock::new(|| {
    let isolate = Isolate::with_options(Options { max_tier: Tier::Interpreter, ..Options::default() });
    isolate.set_time_limit(Some(TIME_LIMIT));
    isolate.new_context()
});

fn call<T: FromJs>(function: &str, arguments: impl IntoArguments) -> Result<T> {
    SCRATCH.scope(|scope| scope.eval(function)?.cast::<Function>()?.call(scope, (), arguments)?.to(scope))
}

pub fn date_text(time: f64) -> Result<String> {
    call("(time) => String(new Date(time))", (time,))
}

/// Fails if the pattern is not a regular expression.
pub fn is_match(pattern: &str, text: &str) -> Result<bool> {
    call("(pattern, text) => new RegExp(pattern).test(text)", (pattern, text))
}

/// The numbers, from zero, of the lines that have the query.
pub fn matching_lines(text: &str, query: &str, is_pattern: bool, heeds_case: bool) -> Result<Vec<usize>> {
    const SEARCH: &str = "(text, query, isPattern, heedsCase) => {
        const pattern = new RegExp(isPattern ? query : RegExp.escape(query), heedsCase ? '' : 'i');
        return text.split('\\n').flatMap((line, number) => (pattern.test(line) ? [number] : []));
    }";
    call(SEARCH, (text, query, is_pattern, heeds_case))
}
