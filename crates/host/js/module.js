// The class of CommonJS's `module` objects, which the loader makes.
"use strict";

const native = require("native/loader");
const { wrongValue } = require("internal/errors");

const { prototype, cache, extensions } = native.shared();
const builtinModules = native.builtinNames();

/** @param {string} id @param {object} [parent] */
function Module(id = "", parent) {
  Object.assign(this, {
    id,
    path: require("path").dirname(id),
    exports: {},
    filename: null,
    loaded: false,
    children: [],
  });
  Object.defineProperty(this, "parent", { value: parent, writable: true, configurable: true });
}
Module.prototype = Object.defineProperty(prototype, "constructor", {
  value: Module,
  writable: true,
  configurable: true,
});

/** @param {string | URL} file */
function createRequire(file) {
  const path = `${file}`.startsWith("file:") ? require("url").fileURLToPath(file) : file;
  if (typeof path === "string" && path.startsWith("/")) return native.createRequire(path);
  throw wrongValue("filename", file, "must be a file URL object, file URL string, or absolute path string");
}

module.exports = Object.assign(Module, {
  Module,
  builtinModules,
  createRequire,
  isBuiltin: (/** @type {string} */ name) => builtinModules.includes(name.replace(/^node:/, "")),
  _cache: cache,
  _extensions: extensions,
});
