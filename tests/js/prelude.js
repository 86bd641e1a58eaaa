// Assertions for the behaviour tests in this folder.

function assert(condition, message = "assertion failed") {
  if (!condition) throw new Error(message);
}

function assertEqual(actual, expected) {
  const same = (a, b) =>
    Array.isArray(a) && Array.isArray(b)
      ? a.length === b.length && Array.from(a).every((element, i) => same(element, b[i]))
      : Object.is(a, b);
  const show = (value) => (Object.is(value, -0) ? "-0" : typeof value === "string" ? `"${value}"` : String(value));
  if (!same(actual, expected)) throw new Error(`expected ${show(expected)}, got ${show(actual)}`);
}

function assertThrows(errorClass, action, message) {
  try {
    action();
  } catch (error) {
    assert(error instanceof errorClass, `expected a ${errorClass.name}, got ${error}`);
    if (message !== undefined) assertEqual(error.message, message);
    return;
  }
  throw new Error(`expected a ${errorClass.name}`);
}
