// Tests of what a value really is, whatever its prototype says.
"use strict";

const { classOf } = require("native/reflection");

const SAME_NAMES =
  `ArrayBuffer BigInt64Array BigUint64Array DataView Date Float16Array Float32Array Float64Array Int16Array Int32Array
  Int8Array Map Promise Proxy RegExp Set SharedArrayBuffer Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet`.split(
    /\s+/,
  );
const BOXES = ["BigInt", "Boolean", "Number", "String", "Symbol"];

/** The classes that each test accepts. @type {Record<string, string[]>} */
const CLASSES = {
  ...Object.fromEntries(SAME_NAMES.map((name) => [name, [name]])),
  ...Object.fromEntries(BOXES.map((name) => [`${name}Object`, [name]])),
  AnyArrayBuffer: ["ArrayBuffer", "SharedArrayBuffer"],
  ArgumentsObject: ["Arguments"],
  BoxedPrimitive: BOXES,
  GeneratorObject: ["Generator", "AsyncGenerator"],
  MapIterator: ["Map Iterator"],
  ModuleNamespaceObject: ["Module"],
  NativeError: ["Error"],
  SetIterator: ["Set Iterator"],
  TypedArray: SAME_NAMES.filter((name) => name.endsWith("Array")),
};

/** @type {(word: string) => (value: any) => boolean} */
const isFunctionOfKind = (word) => (value) =>
  classOf(value) === "Function" && `${value[Symbol.toStringTag]}`.includes(word);

module.exports = {
  ...Object.fromEntries(
    Object.entries(CLASSES).map(([name, classes]) => [
      `is${name}`,
      (/** @type {unknown} */ value) => classes.includes(classOf(value)),
    ]),
  ),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: isFunctionOfKind("Async"),
  isGeneratorFunction: isFunctionOfKind("Generator"),
};
