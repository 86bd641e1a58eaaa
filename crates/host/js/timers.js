const { queueMicrotask, ...timers } = require("internal/timers");

module.exports = { ...timers, promises: require("timers/promises") };
