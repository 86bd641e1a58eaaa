// Paths with forward slashes.
"use strict";

/** @param {unknown} path @returns {string} */
function check(path, name = "path") {
  if (typeof path !== "string") throw require("internal/errors").wrongType(name, "of type string", path);
  return path;
}

/** The names in a path, with `.` and `..` worked out. @param {string} path */
function segmentsOf(path) {
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") kept.push(segment);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (path[0] !== "/") kept.push(segment);
  }
  return kept;
}

/** @param {string} path */
function normalize(path) {
  const body = segmentsOf(check(path)).join("/");
  const end = path.endsWith("/") ? "/" : "";
  return path[0] === "/" ? `/${body}${body && end}` : (body || ".") + end;
}

/** @param {string[]} paths */
function resolve(...paths) {
  let joined = "";
  for (let index = paths.length - 1; index >= 0 && joined[0] !== "/"; index--) {
    if (check(paths[index], `paths[${index}]`) !== "") joined = `${paths[index]}/${joined}`;
  }
  // Without `process`, the working directory is not for scripts to know.
  if (joined[0] !== "/") joined = `${globalThis.process?.cwd?.() ?? ""}/${joined}`;
  return `/${segmentsOf(joined).join("/")}`;
}

/** Where the last name starts and ends. @param {string} path */
function lastName(path) {
  let end = check(path).length;
  while (end > 0 && path[end - 1] === "/") end--;
  return { start: end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end };
}

/** @param {string} path */
function dirname(path) {
  const { start } = lastName(path);
  if (path[0] === "/" && start <= 2) return start === 2 ? "//" : "/";
  return start === 0 ? "." : path.slice(0, start - 1);
}

/** @param {string} path */
function basename(path, suffix = "") {
  const { start, end } = lastName(path);
  const name = path.slice(start, end);
  return name.endsWith(check(suffix, "suffix")) && (name !== suffix || path === suffix)
    ? name.slice(0, name.length - suffix.length)
    : name;
}

/** @param {string} path */
function extname(path) {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 && name !== ".." ? name.slice(dot) : "";
}

module.exports = {
  sep: "/",
  delimiter: ":",
  normalize,
  resolve,
  dirname,
  basename,
  extname,
  join: (/** @type {string[]} */ ...paths) => normalize(paths.filter((path) => check(path) !== "").join("/")),
  isAbsolute: (/** @type {string} */ path) => check(path)[0] === "/",
  toNamespacedPath: (/** @type {string} */ path) => path,
  /** @param {string} from @param {string} to */
  relative(from, to) {
    const [source, target] = [check(from, "from"), check(to, "to")].map((path) => segmentsOf(resolve(path)));
    let shared = 0;
    while (shared < source.length && source[shared] === target[shared]) shared++;
    return [...source.slice(shared).fill(".."), ...target.slice(shared)].join("/");
  },
  /** @param {string} path */
  parse(path) {
    const [{ start }, base, ext, root] = [lastName(path), basename(path), extname(path), path[0] === "/" ? "/" : ""];
    return {
      root,
      dir: start > 1 ? path.slice(0, start - 1) : root,
      base,
      ext,
      name: base.slice(0, base.length - ext.length),
    };
  },
  /** @param {{ root?: string, dir?: string, base?: string, name?: string, ext?: string }} parts */
  format({ root, dir, base, name, ext }) {
    const file = base || `${name || ""}${ext && ext[0] !== "." ? "." : ""}${ext || ""}`;
    return dir && dir !== root ? `${dir}/${file}` : `${root || ""}${file}`;
  },
};
module.exports.posix = module.exports;
