// Prints the path of each function of the standard library.
const TypedArray = Object.getPrototypeOf(Int8Array);
const globals = `Array ArrayBuffer Atomics BigInt Boolean DataView Date DisposableStack Error AggregateError Function Iterator JSON Map
  Math Number Object Promise Proxy Reflect RegExp Set SharedArrayBuffer String Symbol TypedArray Uint8Array Float64Array BigInt64Array
  WeakMap WeakRef WeakSet FinalizationRegistry decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape isFinite isNaN
  parseFloat parseInt`;

/** @param {string} path @param {object} object */
function list(path, object) {
  for (const key of Reflect.ownKeys(object)) {
    const { value } = Object.getOwnPropertyDescriptor(object, key);
    const member = typeof key === "symbol" ? `${path}[${key.description}]` : `${path}.${key}`;
    if (key === "prototype") list(member, value);
    else if (typeof value === "function" && key !== "constructor") console.log(member);
  }
}

for (const name of globals.split(/\s+/)) {
  const object = name === "TypedArray" ? TypedArray : globalThis[name];
  if (typeof object === "function") console.log(name);
  list(name, object);
}
