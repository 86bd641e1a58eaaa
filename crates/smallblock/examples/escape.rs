//! A function that makes its handles in a scope of its own, and returns one of them.

use smallblock::{Array, Context, HandleScope, Local, Result};

fn new_point<'s>(scope: &mut HandleScope<'s>, x: i32, y: i32, z: i32) -> Result<Local<'s, Array>> {
    scope.escapable(|inner| {
        let point = Array::new(inner);
        [x, y, z].into_iter().try_for_each(|coordinate| point.push(inner, coordinate))?;
        Ok(inner.escape(point))
    })
}

fn main() -> Result<()> {
    Context::new().scope(|scope| {
        let point = new_point(scope, 1, 2, 3)?;
        println!("{}", point.to_string(scope)?.to_rust());
        Ok(())
    })
}
