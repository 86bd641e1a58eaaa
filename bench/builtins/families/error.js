measure('new Error', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new TypeError(`bad ${i}`).message.length > 4) count++;
    return count;
  };
}, [10, 10_000]);

measure('stack', (n) => {
  const nested = (depth) => (depth ? nested(depth - 1) : new Error('deep'));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (nested(5).stack.includes('nested')) count++;
    return count;
  };
}, [10, 1000]);

measure('subclass and captureStackTrace', (n) => {
  class HttpError extends Error {
    constructor(status) {
      super('failed', { cause: status });
      Error.captureStackTrace?.(this, HttpError);
      this.status = status;
    }
  }
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new HttpError(i).status === i) count++;
    return count;
  };
}, [10, 10_000]);

measure('throw and catch', (n) => {
  const fail = (value) => { throw value; };
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      try {
        fail(i);
      } catch (thrown) {
        if (thrown === i) count++;
      }
    }
    return count;
  };
}, [10, 10_000]);

measure('thrown by the engine', (n) => {
  const read = (object) => object.x;
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      try {
        read(null);
      } catch (error) {
        if (error instanceof TypeError) count++;
      }
    }
    return count;
  };
}, [10, 1000]);
