module.exports = globalThis.console ?? require("native/console").createConsole();
