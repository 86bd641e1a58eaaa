// What `fs` says about a file: `Stats` and `Dirent`.
"use strict";

const TYPES = {
  S_IFIFO: 0x1000,
  S_IFCHR: 0x2000,
  S_IFDIR: 0x4000,
  S_IFBLK: 0x6000,
  S_IFREG: 0x8000,
  S_IFLNK: 0xa000,
  S_IFSOCK: 0xc000,
};
const S_IFMT = 0xf000;
const TESTS = ["isFIFO", "isCharacterDevice", "isDirectory", "isBlockDevice", "isFile", "isSymbolicLink", "isSocket"];

/** @type {(Class: Function, modeOf: (object: any) => number) => void} */
function defineTests(Class, modeOf) {
  Object.values(TYPES).forEach((type, index) => {
    Class.prototype[TESTS[index]] = function () {
      return (modeOf(this) & S_IFMT) === type;
    };
  });
}

class Stats {
  /** @param {number[]} fields */
  constructor(fields) {
    [this.dev, this.mode, this.nlink, this.uid, this.gid, this.rdev, this.blksize, this.ino, this.size, this.blocks] =
      fields;
    [this.atimeMs, this.mtimeMs, this.ctimeMs, this.birthtimeMs] = fields.slice(10);
  }
}
defineTests(Stats, (stats) => stats.mode);

for (const name of ["atime", "mtime", "ctime", "birthtime"]) {
  /** @this {Stats} @param {Date} value */
  function set(value) {
    return Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true })[name];
  }
  /** @this {Stats} */
  function get() {
    return set.call(this, new Date(Math.round(this[`${name}Ms`])));
  }
  Object.defineProperty(Stats.prototype, name, { get, set, enumerable: true, configurable: true });
}

class Dirent {
  #type;

  /** @param {string} entry A name, after a hexadecimal digit for its type. @param {string} parentPath */
  constructor(entry, parentPath) {
    this.name = entry.slice(1);
    this.parentPath = parentPath;
    this.#type = parseInt(entry[0], 16) << 12;
  }

  static {
    defineTests(this, (entry) => entry.#type);
  }
}

module.exports = { Stats, Dirent, TYPES: { S_IFMT, ...TYPES } };
