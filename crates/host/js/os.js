"use strict";

const native = require("native/os");

const variable = (/** @type {string} */ name) => require("process").env[name];

/** From Linux's `/proc/meminfo`. @param {string} name */
const memory = (name) => 1024 * require("fs").readFileSync("/proc/meminfo", "latin1").match(`${name}: *(\\d+)`)[1];

module.exports = {
  EOL: "\n",
  devNull: "/dev/null",
  constants: { signals: require("native/process").signalNumbers() },
  platform: native.platform,
  arch: native.arch,
  availableParallelism: native.parallelism,
  type: () => native.uname().system,
  hostname: () => native.uname().hostname,
  release: () => native.uname().release,
  version: () => native.uname().version,
  machine: () => native.uname().machine,
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE"),
  homedir: () => variable("HOME") ?? native.homedir(),
  tmpdir: () => (variable("TMPDIR") || variable("TMP") || variable("TEMP") || "/tmp").replace(/(?<=.)\/$/, ""),
  totalmem: () => memory("MemTotal"),
  freemem: () => memory("MemAvailable"),
  /** Programs want its length. */
  cpus: () =>
    Array.from({ length: native.parallelism() }, () => ({
      model: "unknown",
      speed: 0,
      times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 },
    })),
};
