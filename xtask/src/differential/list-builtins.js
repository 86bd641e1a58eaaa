// Prints the path of each function of the standard library.
const TypedArray = Object.getPrototypeOf(Int8Array);
const globals = `Array ArrayBuffer Atomics BigInt Boolean DataView Date DisposableStack Error AggregateError Function Iterator JSON Map
  Math Number Object Promise Proxy Reflect RegExp Set SharedArrayBuffer String Symbol TypedArray Uint8Array Float64Array BigInt64Array
  WeakMap WeakRef WeakSet FinalizationRegistry decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape isFinite isNaN
  parseFloat parseInt AsyncDisposableStack SuppressedError RangeError Float16Array Uint8ClampedArray eval Intl Temporal`;

/** @param {string} path @param {object} object */
function list(path, object) {
  for (const key of Reflect.ownKeys(object)) {
    const { value, get } = Object.getOwnPropertyDescriptor(object, key);
    const member = typeof key === "symbol" ? `${path}[${key.description}]` : `${path}.${key}`;
    if (typeof value === "function" && key !== "constructor" && key !== "prototype") console.log(member);
    if (key === "prototype" || /^(Intl|Temporal)\.[A-Z]\w+$/.test(member)) list(member, value);
    if (get && typeof key === "string" && path.endsWith(".prototype")) console.log(`${path}.__lookupGetter__("${key}")`);
  }
}

for (const name of globals.split(/\s+/)) {
  const object = name === "TypedArray" ? TypedArray : globalThis[name];
  if (typeof object === "function") console.log(name);
  list(name, object);
}
