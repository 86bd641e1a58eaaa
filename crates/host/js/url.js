"use strict";

const { URL, URLSearchParams } = require("internal/url");
const { domainToASCII, domainToUnicode } = require("native/web");
const { codedError, wrongType, unsupported } = require("internal/errors");

/** @param {string | URL} url */
function fileURLToPath(url) {
  if (typeof url === "string") url = new URL(url);
  if (!url?.href || !url.protocol) throw wrongType("path", "of type string or an instance of URL", url);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "")
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty');
  if (/%2f/i.test(url.pathname))
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  return decodeURIComponent(url.pathname);
}

/** @param {string} path */
function pathToFileURL(path) {
  const absolute = require("path").resolve(path);
  const escape = (/** @type {string} */ character) =>
    `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return new URL(
    `file://${absolute.replace(/[\0- %?#\\[\]^|~]/g, escape)}${path.endsWith("/") && absolute !== "/" ? "/" : ""}`,
  );
}

/** @param {URL | string} url */
function format(url, { auth = true, search = true, fragment = true } = {}) {
  if (typeof url !== "string" && !(url instanceof URL)) throw unsupported("url.format for anything but a URL");
  return Object.assign(
    new URL(url),
    auth || { username: "", password: "" },
    search || { search: "" },
    fragment || { hash: "" },
  ).href;
}

module.exports = { URL, URLSearchParams, fileURLToPath, pathToFileURL, format, domainToASCII, domainToUnicode };
