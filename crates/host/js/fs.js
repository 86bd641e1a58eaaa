// Files. Each operation is written once, in its synchronous form. The form with a callback does the work at once too, and
// calls back in the loop's next turn.
"use strict";

const native = require("native/fs");
const { Stats, Dirent, TYPES } = require("internal/stats");
const { encodingOf, bytesOf, writingTo } = require("internal/encodings");
const { codedError, wrongType, wrongValue, unsupported, checkType, checkInteger } = require("internal/errors");

/** @typedef {string | Uint8Array | URL} PathLike */
/** @typedef {string | null | Record<string, any>} Options A string is an encoding. */

const constants = { F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1, COPYFILE_EXCL: 1, ...native.openFlags(), ...TYPES };
const buffers = () => require("buffer").Buffer;
const paths = () => require("path");

/** @param {any} path @returns {string} */
function toPath(path, name = "path") {
  if (path instanceof Uint8Array) path = buffers().from(path).toString();
  else if (path?.href && path.protocol) path = require("url").fileURLToPath(path);
  if (typeof path !== "string") throw wrongType(name, "of type string or an instance of Buffer or URL", path);
  if (path.includes("\0")) throw wrongValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return path;
}

/** @param {unknown} fd */
const toDescriptor = (fd) => checkInteger(fd, "fd", 0, 2 ** 31 - 1);
/** @param {Options} [options] @returns {Record<string, any>} */
const toOptions = (options) => (typeof options === "string" ? { encoding: options } : (options ?? {}));
/** @param {number | string} mode */
const toMode = (mode) => checkInteger(typeof mode === "string" ? parseInt(mode, 8) : mode, "mode", 0, 2 ** 32 - 1);
/** @param {number | bigint | null | undefined} position */
const toPosition = (position) =>
  /^(number|bigint)$/.test(typeof position) && position >= 0 ? checkInteger(Number(position), "position") : null;
/** @param {Date | number | string} time */
const toSeconds = (time) =>
  time instanceof Date ? time.getTime() / 1000 : checkType(typeof time === "string" ? +time : time, "number", "time");

/** @param {string | number} flags */
function toFlags(flags) {
  if (typeof flags === "number") return flags;
  const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_SYNC } = constants;
  if (flags === "r") return O_RDONLY;
  if (!/^(rs?|s?r|wx?|xw|a[xs]?|[xs]a)\+?$/.test(flags)) throw wrongValue("flags", flags);
  const letters = { w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC };
  const access = flags.includes("+") ? O_RDWR : flags.includes("r") ? O_RDONLY : O_WRONLY;
  return [...flags].reduce((bits, letter) => bits | (letters[letter] ?? 0), access);
}

/** @param {unknown} data @param {string} [encoding] @returns {Uint8Array} */
function toBytes(data, encoding) {
  if (ArrayBuffer.isView(data)) return bytesOf(data);
  if (typeof data === "string") return new Uint8Array(require("native/encoding").encode(data, encodingOf(encoding)));
  throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

/**
 * The part of a view that an offset and a length mean.
 * @type {(view: any, offset?: number, length?: number) => Uint8Array}
 */
function partOf(view, offset, length) {
  if (!ArrayBuffer.isView(view)) throw wrongType("buffer", "an instance of Buffer, TypedArray, or DataView", view);
  const room = view.byteLength - checkInteger((offset ??= 0), "offset", 0, view.byteLength);
  return new Uint8Array(view.buffer, view.byteOffset + offset, checkInteger(length ?? room, "length", 0, room));
}

/**
 * @type {<T>(file: PathLike | number, flags: string | number, mode: number | undefined, work: (fd: number) => T) => T}
 */
function withFile(file, flags, mode, work) {
  if (typeof file === "number") return work(toDescriptor(file));
  const fd = operations.open(file, flags, mode);
  try {
    return work(fd);
  } finally {
    native.close(fd);
  }
}

/** @param {string} defaultFlag @returns {(file: PathLike | number, data: unknown, options?: Options) => void} */
const writer = (defaultFlag) => (file, data, options) => {
  const { encoding, flag, mode } = toOptions(options);
  const bytes = toBytes(data, encoding);
  withFile(file, flag ?? defaultFlag, mode, (fd) => native.write(fd, bytes));
};

/** @type {(path: PathLike, follows: boolean, options?: Record<string, any>) => Stats | undefined} */
function stat(path, follows, options) {
  if (options?.bigint) throw unsupported("the bigint option of fs.stat");
  const fields = native.stat(toPath(path), follows, options?.throwIfNoEntry === false);
  return fields === null ? undefined : new Stats(fields);
}

/** @type {(path: PathLike) => Stats | undefined} */
const look = (path) => stat(path, false, { throwIfNoEntry: false });

const operations = {
  /** @type {(path: PathLike, flags?: string | number, mode?: number | string) => number} */
  open: (path, flags, mode) => native.open(toPath(path), toFlags(flags ?? "r"), toMode(mode ?? 0o666)),
  close: (/** @type {number} */ fd) => native.close(toDescriptor(fd)),
  /**
   * @param {number} fd
   * @param {ArrayBufferView} view
   * @param {any} [offset]
   * @param {number} [length]
   * @param {number} [position]
   */
  read(fd, view, offset, length, position) {
    if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset);
    return writingTo(partOf(view, offset, length), (bytes) =>
      native.read(toDescriptor(fd), bytes, toPosition(position)),
    );
  },
  /** A string is followed by a position and an encoding. @param {number} fd @param {any} data @param {any[]} rest */
  write(fd, data, ...rest) {
    if (typeof data === "string") return native.write(toDescriptor(fd), toBytes(data, rest[1]), toPosition(rest[0]));
    const { offset, length, position } =
      Object(rest[0]) === rest[0] ? rest[0] : { offset: rest[0], length: rest[1], position: rest[2] };
    return native.write(toDescriptor(fd), bytesOf(partOf(data, offset, length)), toPosition(position));
  },
  /** @param {PathLike | number} file @param {Options} [options] */
  readFile(file, options) {
    const { encoding, flag } = toOptions(options);
    const number = encoding && encoding !== "buffer" ? encodingOf(encoding) : undefined;
    const content = withFile(file, flag ?? "r", undefined, (fd) => native.readAll(fd, number));
    return number === undefined ? buffers().from(content) : content;
  },
  writeFile: writer("w"),
  appendFile: writer("a"),
  /** @type {(path: PathLike, options?: object) => Stats | undefined} */
  stat: (path, options) => stat(path, true, options),
  /** @type {(path: PathLike, options?: object) => Stats | undefined} */
  lstat: (path, options) => stat(path, false, options),
  fstat: (/** @type {number} */ fd) => new Stats(native.fstat(toDescriptor(fd))),
  fsync: (/** @type {number} */ fd) => native.fsync(toDescriptor(fd)),
  ftruncate: (/** @type {number} */ fd, length = 0) => native.ftruncate(toDescriptor(fd), checkInteger(length, "len")),
  truncate: (/** @type {PathLike} */ path, length = 0) =>
    withFile(path, "r+", undefined, (fd) => operations.ftruncate(fd, length)),
  access: (/** @type {PathLike} */ path, mode = 0) => native.access(toPath(path), mode),
  /** @param {PathLike} path @param {Options} [options] */
  readdir(path, options) {
    const { withFileTypes, recursive } = toOptions(options);
    const [root, found, folders] = [toPath(path), [], [""]];
    for (const folder of folders) {
      const parent = folder === "" ? root : paths().join(root, folder);
      for (const listed of native.readdir(parent)) {
        const entry = new Dirent(listed, parent);
        const relative = folder === "" ? entry.name : `${folder}/${entry.name}`;
        found.push(withFileTypes ? entry : relative);
        if (recursive && entry.isDirectory()) folders.push(relative);
      }
    }
    return found;
  },
  /** With `recursive`, it gives the first folder that it made. @param {PathLike} path @param {any} [options] */
  mkdir(path, options) {
    const { mode = 0o777, recursive = false } = typeof options === "object" ? { ...options } : { mode: options };
    path = toPath(path);
    let first;
    for (let folder = path; recursive && folder !== first && !native.exists(folder); folder = paths().dirname(folder))
      first = folder;
    native.mkdir(path, toMode(mode), recursive);
    return first;
  },
  /** @param {PathLike} prefix */
  mkdtemp(prefix) {
    const random = require("native/web").fillRandomly(new Uint8Array(6)).toBase64({ alphabet: "base64url" });
    const path = toPath(prefix, "prefix") + random.slice(0, 6).replace(/[-_]/g, "0");
    native.mkdir(path, 0o700, false);
    return path;
  },
  rmdir: (/** @type {PathLike} */ path) => native.rmdir(toPath(path)),
  /** @param {PathLike} path */
  rm(path, { force = false, recursive = false } = {}) {
    const stats = stat((path = toPath(path)), false, { throwIfNoEntry: !force });
    if (stats?.isDirectory() && !recursive) {
      throw Object.assign(
        codedError(Error, "ERR_FS_EISDIR", `Path is a directory: rm returned EISDIR (is a directory) ${path}`),
        { path },
      );
    }
    if (stats) native[stats.isDirectory() ? "removeTree" : "unlink"](path);
  },
  unlink: (/** @type {PathLike} */ path) => native.unlink(toPath(path)),
  /** @type {(from: PathLike, to: PathLike) => void} */
  rename: (from, to) => native.rename(toPath(from, "oldPath"), toPath(to, "newPath")),
  /** @param {PathLike} from @param {PathLike} to */
  copyFile(from, to, mode = 0) {
    if (mode & constants.COPYFILE_EXCL && look(from)) native.close(operations.open(to, "wx"));
    native.copyFile(toPath(from, "src"), toPath(to, "dest"));
  },
  /** @type {(from: PathLike, to: PathLike) => void} */
  link: (from, to) => native.link(toPath(from, "existingPath"), toPath(to, "newPath")),
  /** @type {(target: PathLike, path: PathLike) => void} */
  symlink: (target, path) => native.symlink(toPath(target, "target"), toPath(path)),
  readlink: (/** @type {PathLike} */ path) => native.readlink(toPath(path)),
  realpath: (/** @type {PathLike} */ path) => native.realpath(toPath(path) || "."),
  /** @type {(path: PathLike, mode: number | string) => void} */
  chmod: (path, mode) => native.chmod(toPath(path), toMode(mode)),
  /** @type {(path: PathLike, accessed: Date | number, changed: Date | number) => void} */
  utimes: (path, accessed, changed) => native.utimes(toPath(path), toSeconds(accessed), toSeconds(changed)),
};

/** A wrong argument is thrown, and the system's errors go to the callback. @param {string} name */
const withCallback =
  (name) =>
  (/** @type {any[]} */ ...values) => {
    const callback = name === "close" && values.length === 1 ? () => {} : checkType(values.pop(), "function", "cb");
    let answer;
    try {
      const result = operations[name](...values);
      answer =
        name === "read" || name === "write"
          ? [null, result, values[1]]
          : result === undefined
            ? [null]
            : [null, result];
    } catch (error) {
      if (error instanceof TypeError || error.code === "ERR_OUT_OF_RANGE") throw error;
      answer = [error];
    }
    require("internal/timers").setImmediate(callback, ...answer);
  };

const fs = {
  constants,
  Stats,
  Dirent,
  /** @param {PathLike} path */
  existsSync(path) {
    try {
      return native.exists(toPath(path));
    } catch {
      return false;
    }
  },
  /** @type {(path: PathLike, callback: (exists: boolean) => void) => void} */
  exists: (path, callback) => void require("internal/timers").setImmediate(callback, fs.existsSync(path)),
  /** @type {(path: PathLike, options?: Options) => object} */
  createReadStream: (path, options) => require("internal/file-streams").reading(path, toOptions(options)),
  /** @type {(path: PathLike, options?: Options) => object} */
  createWriteStream: (path, options) => require("internal/file-streams").writing(path, toOptions(options)),
  get promises() {
    return require("fs/promises");
  },
};

for (const name of Object.keys(operations)) {
  fs[`${name}Sync`] = operations[name];
  fs[name] = withCallback(name);
}
fs.realpathSync.native = fs.realpathSync;
fs.realpath.native = fs.realpath;

module.exports = fs;
