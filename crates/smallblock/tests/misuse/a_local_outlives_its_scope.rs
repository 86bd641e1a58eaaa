use smallblock::{Context, Object};

fn main() {
    let mut kept = None;
    Context::new().scope(|scope| kept = Some(Object::new(scope)));
    Context::new().scope(|scope| {
        let mut inner = None;
        scope.nested(|scope| inner = Some(Object::new(scope)));
    });
}
