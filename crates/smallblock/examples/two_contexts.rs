//! Two contexts of one isolate: separate globals and builtins, and values that can pass between them.

use smallblock::{Isolate, Result};

fn main() -> Result<()> {
    let isolate = Isolate::new();
    let (first, second) = (isolate.new_context(), isolate.new_context());
    first.eval::<()>("var name = 'first'; Array.prototype.shout = () => 'patched'")?;
    second.eval::<()>("var name = 'second'")?;

    first.scope(|scope| {
        let list = scope.in_context(&second, |inner| inner.eval("[name]").map(|list| inner.escape(list)))?;
        scope.global().set(scope, "list", list)
    })?;
    println!("{}", first.eval::<String>("`${name} sees ${list}, which has no shout: ${list.shout}`")?);
    Ok(())
}
