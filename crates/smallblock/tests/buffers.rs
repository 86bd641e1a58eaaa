//! Bytes that the host and scripts both reach.

use smallblock::{ArrayBuffer, ArrayBufferView, Context, Error, Isolate, Options, Result, Uint8Array};

#[test]
fn a_buffer_takes_over_a_vector() -> Result<()> {
    Context::new().scope(|scope| {
        let bytes = vec![7u8; 64];
        let address = bytes.as_ptr();
        let buffer = ArrayBuffer::from_bytes(scope, bytes)?;
        scope.global().set(scope, "buffer", buffer)?;
        let view = scope.eval("new Float64Array(buffer.transfer()).fill(0, 1)")?.cast::<ArrayBufferView>()?;
        assert!(buffer.bytes(scope).is_empty() && Uint8Array::new(scope, buffer).bytes(scope).is_empty());
        assert_eq!((view.bytes(scope).as_ptr(), &view.bytes(scope)[7..9]), (address, &[7, 0][..]));
        assert!(Uint8Array::from_bytes(scope, Box::<[u8]>::default())?.bytes(scope).is_empty());
        Ok(())
    })
}

#[test]
fn adopted_bytes_count_toward_the_limit_until_they_die() -> Result<()> {
    let context = Isolate::with_options(Options { heap_limit: 16 << 20, ..Options::default() }).new_context();
    context.scope(|scope| {
        (0..100).try_for_each(|_| scope.nested(|scope| ArrayBuffer::from_bytes(scope, vec![0; 1 << 20]).map(drop)))?;
        let kept = (0..100).try_for_each(|_| ArrayBuffer::from_bytes(scope, vec![0; 1 << 20]).map(drop));
        assert!(matches!(kept, Err(Error::OutOfMemory)));
        Ok(())
    })
}

#[test]
fn a_view_lends_only_bytes_that_are_there_and_unshared() -> Result<()> {
    Context::new().scope(|scope| {
        assert!(!scope.eval("new Uint8Array(new SharedArrayBuffer(8))")?.is::<ArrayBufferView>());
        let source = "var buffer = new ArrayBuffer(8, { maxByteLength: 8 }); new Uint8Array(buffer, 4, 4)";
        let view = scope.eval(source)?.cast::<Uint8Array>()?;
        view.bytes_mut(scope).fill(1);
        assert_eq!(view.buffer(scope).bytes(scope), [0, 0, 0, 0, 1, 1, 1, 1]);
        scope.eval("buffer.resize(2)")?;
        assert!(view.bytes(scope).is_empty() && view.bytes_mut(scope).is_empty());
        Ok(())
    })
}
