//! Checks that are written in JavaScript.

use smallblock::{Context, Script};

/// A script that defines `check(text)`, in a context that serves input after input.
pub struct Scripted {
    context: Context,
    call: Script,
}

impl Scripted {
    pub fn new(source: &str) -> Self {
        let context = Context::new();
        context.eval::<()>(include_str!("../../../tests/js/prelude.js")).expect("the prelude runs");
        context.eval::<()>(source).expect("the script runs");
        let call = context.scope(|scope| Script::compile(scope, "call.js", "var result = check(text)"));
        Self { call: call.expect("the call compiles"), context }
    }

    pub fn check(&self, text: &str) -> bool {
        let Self { context, call } = self;
        let outcome = context.set("text", text).and_then(|()| context.scope(|scope| call.run(scope).map(drop)));
        outcome.and_then(|()| context.get("result")).unwrap_or_else(|error| panic!("{error}"))
    }
}
