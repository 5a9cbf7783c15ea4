import { SightlineError } from "./error.js";
import { Reader } from "./reader.js";

/**
 * The flat interface, as the WebAssembly module gives it. Each function returns the size of its reply, which is
 * negative for a failure.
 * @typedef {object} Library
 * @property {(callback: Callback, options: Uint8Array, size: number, reply: Uint8Array) => number} open
 * @property {(client: number, op: number, type: number, entity: number, data: Uint8Array, size: number, reply: Uint8Array) => number} call
 */
/** @typedef {(signal: number, type: number, entity: number, data: Uint8Array | undefined) => void} Callback */

export const Op = Object.freeze({
  close: 0, update: 1, advance: 2, status: 3, listen: 4, entities: 5, alive: 6, facts: 7, get: 8, column: 9, getDrawn: 10,
  columnDrawn: 11, set: 12, send: 13, answer: 14, spawnPredicted: 15, discard: 16, predict: 17, outline: 18, deliver: 19,
  drawInWorld: 20, drawnParent: 21, drawnTick: 22, seek: 23, setSpeed: 24, setView: 25, replayStatus: 26, isDrawn: 27,
});
export const Signal = Object.freeze({
  connect: 0, disconnect: 1, spawned: 2, removed: 3, stale: 4, confirmed: 5, dropped: 6, changed: 7, cleared: 8, event: 9,
  input: 10, fault: 11, init: 12, packet: 13, hangUp: 14,
});
export const noType = 2 ** 32 - 1;
export const leastRoom = 8192;

/** @param {Reader} from */
export function readFailure(from) {
  const kind = /** @type {import("./error.js").ErrorKind} */ (from.string());
  return new SightlineError(kind, from.string(), from.string(), from.string());
}

/** @type {Map<string, Promise<Library>>} */
const loaded = new Map();
let started = 0;

/**
 * Starts the module at a URL, once for all its clients.
 * @param {URL | string} url
 * @returns {Promise<Library>}
 */
export function load(url) {
  const key = String(url);
  const library = loaded.get(key) ?? start(key, () => loaded.delete(key));
  loaded.set(key, library);
  library.catch(() => loaded.delete(key));
  return library;
}

/**
 * @param {string} url
 * @param {() => void} onExit
 * @returns {Promise<Library>}
 */
async function start(url, onExit) {
  const globals = /** @type {Record<string, any>} */ (globalThis);
  const go = new globals["Go"](); // from wasm_exec.js
  // Go leaves a timer running for a timeout that it has cancelled, which would keep Node from exiting after close.
  const timers = go["_scheduledTimeouts"] ?? new Map();
  timers.set = (/** @type {number} */ id, /** @type {any} */ timer) => Map.prototype.set.call(timers, id, timer.unref?.() ?? timer);
  const { instance } = await instantiate(url, go.importObject).catch((cause) => {
    throw new SightlineError("error", `the client could not be loaded from ${url}: ${cause}`);
  });
  const name = `sightline${started++}-${Math.random()}`; // a page may have several games' runtimes
  go.argv = ["sightline", name];
  return new Promise((resolve, reject) => {
    const ended = () => {
      onExit();
      delete globals[name];
      reject(new SightlineError("panic", "the game's main ended before bindings.Export: the console says why"));
    };
    globals[name] = (/** @type {Library["open"]} */ open, /** @type {Library["call"]} */ call) => {
      delete globals[name];
      resolve({ open, call });
    };
    go.run(instance).then(ended, ended);
  });
}

/**
 * @param {string} url
 * @param {WebAssembly.Imports} imports
 * @returns {Promise<WebAssembly.WebAssemblyInstantiatedSource>}
 */
async function instantiate(url, imports) {
  const node = /** @type {Record<string, any>} */ (globalThis)["process"];
  if (url.startsWith("file:") && node?.getBuiltinModule) {
    const bytes = /** @type {BufferSource} */ (await node.getBuiltinModule("node:fs/promises").readFile(new URL(url)));
    return WebAssembly.instantiate(bytes, imports);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.instantiateStreaming(response, imports);
  return WebAssembly.instantiate(await response.arrayBuffer(), imports);
}

/** One client's calls. An exception must not unwind through Go, so a callback's waits until its call has returned. */
export class Caller {
  #library;
  #handle = 0;
  #reader = new Reader(new Uint8Array(leastRoom));
  #depth = 0;
  /** @type {unknown[]} */
  #thrown = [];

  /**
   * @param {Library} library
   * @param {import("./writer.js").Writer} options
   * @param {Callback} callback
   */
  constructor(library, options, callback) {
    this.#library = library;
    const size = library.open((signal, type, entity, data) => {
      this.#depth++;
      try {
        callback(signal, type, entity, data);
      } catch (thrown) {
        this.#thrown.push(thrown);
      }
      this.#depth--;
    }, options.bytes, options.size, this.#reader.bytes);
    if (size < 0) throw readFailure(this.#reader);
    this.#handle = this.#reader.uint32();
  }

  /** The size of the last reply. */
  size = 0;

  /**
   * Returns the reply, which lasts until the next call unless it has a place of its own.
   * @param {number} op
   * @param {number} type
   * @param {number} entity
   * @param {{bytes: Uint8Array, size: number}} data
   * @param {{reader: Reader}} [place]
   * @returns {Reader}
   */
  call(op, type, entity, data, place) {
    if (place?.reader.bytes.length === 0) place.reader = new Reader(new Uint8Array(leastRoom));
    const reader = place?.reader ?? this.#reader;
    this.size = this.#invoke(op, type, entity, data, reader.bytes);
    if (this.size > reader.bytes.length) {
      const longer = new Reader(new Uint8Array(2 * this.size));
      if (place) place.reader = longer;
      else this.#reader = longer;
      return this.call(op, type, entity, data, place);
    }
    reader.at = 0;
    if (this.#depth === 0 && this.#thrown.length > 0) throw this.#thrown.splice(0)[0];
    if (this.size < 0) throw readFailure(reader);
    return reader;
  }

  /**
   * @param {number} op
   * @param {number} type
   * @param {number} entity
   * @param {{bytes: Uint8Array, size: number}} data
   * @param {Uint8Array} reply
   */
  #invoke(op, type, entity, data, reply) {
    let size, cause;
    try {
      size = this.#library.call(this.#handle, op, type, entity, data.bytes, data.size, reply);
    } catch (thrown) {
      cause = thrown;
    }
    if (size === undefined) throw new SightlineError("panic", `the WebAssembly module has crashed, so connect again: ${cause ?? "the console says why"}`);
    return size;
  }
}
