// `EventEmitter`. It is a plain function with its state in properties, because old code calls it on its own objects.
"use strict";

/** @typedef {Function & { listener?: Function }} Listener A wrapper from `once` has the original as `listener`. */
/** @typedef {string | symbol} EventName */

const errorMonitor = Symbol("events.errorMonitor");

/** @this {any} */
function EventEmitter() {
  eventsOf(this);
  this._maxListeners ??= undefined;
}

/**
 * A lone listener is kept bare. A list is only ever appended to.
 * @returns {Record<EventName, Listener | Listener[]>}
 */
function eventsOf(/** @type {any} */ emitter) {
  if (emitter._events === undefined || emitter._events === Object.getPrototypeOf(emitter)._events) {
    emitter._events = Object.create(null);
    emitter._eventsCount = 0;
  }
  return emitter._events;
}

/** @type {(emitter: any, name: EventName) => Listener[]} */
function listOf(emitter, name) {
  const found = emitter._events?.[name];
  return typeof found === "function" ? [found] : (found ?? []);
}

/** @type {(emitter: any, name: EventName, list: Listener[]) => void} */
function setList(emitter, name, list) {
  const events = eventsOf(emitter);
  emitter._eventsCount += (list.length > 0) - (name in events);
  if (list.length === 0) delete events[name];
  else events[name] = list.length === 1 ? list[0] : list;
}

/** @param {unknown} listener */
function checkListener(listener) {
  if (typeof listener !== "function")
    throw require("internal/errors").wrongType("listener", "of type function", listener);
}

/** @type {(emitter: any, name: EventName, listener: Listener, isFirst: boolean) => any} */
function add(emitter, name, listener, isFirst) {
  checkListener(listener);
  if (emitter._events?.newListener) emitter.emit("newListener", name, listener.listener ?? listener);
  const [others, limit] = [listOf(emitter, name), emitter._maxListeners ?? EventEmitter.defaultMaxListeners];
  const list = isFirst ? [listener, ...others] : (others.push(listener), others);
  setList(emitter, name, list);
  if (limit > 0 && list.length === limit + 1) {
    const message = `Possible EventEmitter memory leak detected. ${limit + 1} ${String(name)} listeners added to [${emitter.constructor?.name}]. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
    require("process").emitWarning(message, "MaxListenersExceededWarning");
  }
  return emitter;
}

/** @type {(emitter: any, name: EventName, listener: Function) => Listener} */
function onceOnly(emitter, name, listener) {
  checkListener(listener);
  let hasRun = false;
  function wrapper(/** @type {unknown[]} */ ...values) {
    if (hasRun) return undefined;
    hasRun = true;
    emitter.removeListener(name, wrapper);
    return Reflect.apply(listener, emitter, values);
  }
  return Object.assign(wrapper, { listener });
}

/** @param {unknown} reason */
function unhandled(reason) {
  if (reason instanceof Error) return reason;
  const message = `Unhandled error. (${require("internal/inspect").inspect(reason)})`;
  return Object.assign(require("internal/errors").codedError(Error, "ERR_UNHANDLED_ERROR", message), {
    context: reason,
  });
}

/** @type {(candidate: Listener, wanted: Function) => boolean} */
const standsFor = (candidate, wanted) => candidate === wanted || candidate.listener === wanted;

Object.assign(EventEmitter.prototype, {
  /** @param {EventName} name @param {unknown[]} values */
  emit(name, ...values) {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const found = this._events?.[name];
    if (found === undefined && name === "error") throw unhandled(values[0]);
    if (found === undefined) return false;
    if (typeof found === "function") Reflect.apply(found, this, values);
    else for (let index = 0, count = found.length; index < count; index++) Reflect.apply(found[index], this, values);
    return true;
  },
  /** @param {EventName} name @param {Function} listener */
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  /** @param {EventName} name @param {Function} listener */
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  /** @param {EventName} name @param {Function} listener */
  once(name, listener) {
    this.on(name, onceOnly(this, name, listener));
    return this;
  },
  /** @param {EventName} name @param {Function} listener */
  prependOnceListener(name, listener) {
    this.prependListener(name, onceOnly(this, name, listener));
    return this;
  },
  /** @param {EventName} name @param {Function} listener */
  removeListener(name, listener) {
    checkListener(listener);
    const list = listOf(this, name);
    const index = list.findLastIndex((candidate) => standsFor(candidate, listener));
    if (index < 0) return this;
    setList(this, name, list.toSpliced(index, 1));
    if (this._events.removeListener) this.emit("removeListener", name, list[index].listener ?? list[index]);
    return this;
  },
  /** @param {EventName[]} names */
  removeAllListeners(...names) {
    const all = [
      ...this.eventNames().filter((/** @type {EventName} */ name) => name !== "removeListener"),
      "removeListener",
    ];
    for (const name of names.length > 0 ? [names[0]] : all) {
      for (const listener of listOf(this, name).toReversed()) this.removeListener(name, listener);
    }
    return this;
  },
  /** @param {EventName} name */
  listeners(name) {
    return listOf(this, name).map((listener) => listener.listener ?? listener);
  },
  /** @param {EventName} name */
  rawListeners(name) {
    return [...listOf(this, name)];
  },
  /** @param {EventName} name @param {Function} [listener] */
  listenerCount(name, listener) {
    return listOf(this, name).filter((candidate) => listener == null || standsFor(candidate, listener)).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  /** @param {number} limit */
  setMaxListeners(limit) {
    if (!(typeof limit === "number" && limit >= 0))
      throw require("internal/errors").outOfRange("setMaxListeners", ">= 0", limit);
    this._maxListeners = limit;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
});
EventEmitter.prototype.on = EventEmitter.prototype.addListener;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;

/** @type {(emitter: any, name: EventName) => Promise<unknown[]>} */
const once = (emitter, name) =>
  new Promise((resolve, reject) => {
    const succeed = (/** @type {unknown[]} */ ...values) => (emitter.removeListener("error", fail), resolve(values));
    const fail = (/** @type {unknown} */ error) => (emitter.removeListener(name, succeed), reject(error));
    emitter.once(name, succeed);
    if (name !== "error") emitter.once("error", fail);
  });

/**
 * Each event's arguments, until an `error` or one of the closing events.
 * @param {any} emitter
 * @param {EventName} name
 */
function on(emitter, name, { close = [] } = {}) {
  /** @type {unknown[][]} */
  const waiting = [];
  /** @type {{ error?: unknown } | undefined} */
  let end;
  let wake = () => {};
  const listeners = [
    [name, (/** @type {unknown[]} */ ...values) => end ?? wake(waiting.push(values))],
    ...(name === "error" ? [] : [["error", (/** @type {unknown} */ error) => wake((end ??= { error }))]]),
    ...close.map((other) => [other, () => wake((end ??= {}))]),
  ];
  for (const [event, listener] of listeners) emitter.on(event, listener);
  return (async function* () {
    try {
      while (waiting.length > 0 || !end) {
        if (waiting.length > 0) yield waiting.shift();
        else await new Promise((resolve) => (wake = resolve));
      }
      if ("error" in end) throw end.error;
    } finally {
      for (const [event, listener] of listeners) emitter.removeListener(event, listener);
    }
  })();
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  defaultMaxListeners: 10,
  errorMonitor,
  once,
  on,
  /** @type {(emitter: any, name: EventName) => Function[]} */
  getEventListeners: (emitter, name) => emitter.listeners(name),
  /** @type {(emitter: any, name: EventName) => number} */
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  /** @param {number} limit @param {any[]} emitters */
  setMaxListeners(limit, ...emitters) {
    if (emitters.length === 0) EventEmitter.defaultMaxListeners = limit;
    for (const emitter of emitters) emitter.setMaxListeners(limit);
  },
});
