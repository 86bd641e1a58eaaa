use smallblock::{ArrayBuffer, Context};

fn main() {
    Context::new().scope(|scope| {
        let buffer = ArrayBuffer::new(scope, 8).unwrap();
        let bytes = buffer.bytes(scope);
        scope.eval("1").unwrap();
        assert_eq!(bytes[0], 0);
    });
}
