const { isTerminal } = require("native/os");

module.exports = { isatty: (/** @type {unknown} */ fd) => Number.isInteger(fd) && isTerminal(fd) };
