import { wrongArgument } from "./error.js";
import { Caller, Op, Signal, load, noType, readFailure } from "./library.js";
import { writeOptions } from "./options.js";
import { Reader } from "./reader.js";
import { Column } from "./types.js";
import { Writer } from "./writer.js";

/** @import { SightlineError } from "./error.js" */
/** @import { Link, Options } from "./options.js" */
/** @import { Entity, Type } from "./types.js" */
/** @template T @typedef {Type<T, "component"> | Type<T, "stored value">} Held A type that entities have. */
/** @typedef {() => void} Stop Removes a callback. */
/** @typedef {(entity: Entity, data: Uint8Array) => void} Listener */

const removals = /** @type {const} */ (["hidden", "destroyed"]);
const drops = /** @type {const} */ (["rejected", "wrong prefab", "expired", "input lost", "discarded"]);
const nothing = new Writer();

/**
 * The generated `connect` calls this.
 * @param {{manifest: string, types: readonly unknown[], wasm: URL}} game
 * @param {string | URL | Link | Uint8Array} server
 * @param {Options} options
 */
export async function open(game, server, options = {}) {
  const written = writeOptions(game.manifest, server, options);
  return new Client(await load(options.wasm ?? game.wasm), game.types, written, /** @type {Link} */ (server));
}

/** A world that holds what one player may know. Each method is the Go client's of the same name. */
export class Client {
  #caller;
  #types;
  #writer = new Writer();
  #closed = false;
  /** @type {Map<number, Listener[]>} */
  #listeners = new Map();
  /** @type {Map<number, Column<any>>} */
  #columns = new Map();
  /** @type {((entity: Entity) => void) | undefined} */
  #init;

  /**
   * Use `connect`.
   * @param {import("./library.js").Library} library
   * @param {readonly unknown[]} types
   * @param {Writer} options
   * @param {Link} link
   */
  constructor(library, types, options, link) {
    this.#types = types;
    this.#caller = new Caller(library, options, (signal, type, entity, data = nothing.bytes) => {
      const listeners = this.#listeners.get(keyOf(signal, type)) ?? [];
      if (signal === Signal.packet) link.send(data);
      else if (signal === Signal.hangUp) link.close?.(readFailure(new Reader(data)));
      else if (signal === Signal.init) this.#init?.(entity);
      else if (signal === Signal.fault && listeners.length === 0) console.warn(readFailure(new Reader(data)));
      for (const listener of listeners) listener(entity, data);
    });
  }

  /**
   * Call it once for each displayed frame. It applies what has come, calls the callbacks, predicts and replies.
   * Once the connection has ended for good it throws why, and the world stays as it was.
   * @param {number} seconds since the last call. Less than 0 counts as 0
   */
  advance(seconds) {
    const data = this.#data();
    data.float(seconds, "the time that has passed", 8);
    this.#call(Op.advance, noType, 0, data);
  }

  /** Does exactly one tick, for a caller that keeps the server's rate itself. */
  update() { this.#call(Op.update); }

  /** @param {number} tick of a recording, which the next `advance` shows */
  seek(tick) { this.#control(Op.seek, tick, "the tick"); }

  /** @param {number} speed of a recording. 0 pauses it */
  setSpeed(speed) { this.#control(Op.setSpeed, speed, "the speed"); }

  /** @param {number} player whose view of a recording to show, or 0 for the whole world */
  setView(player) { this.#control(Op.setView, player, "the player"); }

  /** Returns a recording's first and last ticks, the one that is shown, and its players. */
  replayStatus() {
    const from = this.#call(Op.replayStatus);
    return { first: from.uint53(), last: from.uint53(), tick: from.uint53(), players: Array.from({ length: from.count() }, () => from.uint32()) };
  }

  /**
   * @param {number} op
   * @param {number} number
   * @param {string} what
   */
  #control(op, number, what) {
    const data = this.#data();
    data.float(number, what, 8);
    this.#call(op, noType, 0, data);
  }

  /** Ends the session. Any other call then throws. */
  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.#call(Op.close);
  }

  /** @param {Uint8Array} packet one that came over the game's own link */
  deliver(packet) {
    if (!(packet instanceof Uint8Array)) throw wrongArgument("a packet", "a Uint8Array", packet);
    this.#call(Op.deliver, noType, 0, { bytes: packet, size: packet.length });
  }

  #status() {
    const from = this.#call(Op.status);
    return {
      player: from.uint32(), team: from.uint32(), tickRate: from.uint32(), connected: from.bool(), pawn: from.uint53(),
      now: from.uint53(), token: from.copy(16),
      stats: {
        serverTick: from.uint53(), frames: from.uint53(), bytesReceived: from.uint53(), bytesSent: from.uint53(),
        confirmed: from.uint53(), dropped: from.uint53(), rollbacks: from.uint53(),
        roundTrip: from.float64(), drawDelay: from.float64(), loss: from.float64(),
      },
      room: from.string(),
    };
  }

  /** Is 0 until the first frame. */
  get player() { return this.#status().player; }
  get team() { return this.#status().team; }
  /** @returns {Entity} */
  get pawn() { return this.#status().pawn; }
  get room() { return this.#status().room; }
  get connected() { return this.#status().connected; }
  get now() { return this.#status().now; }
  get tickRate() { return this.#status().tickRate; }
  /** Lets another client take over this session, through the option `resume`. Keep it secret. */
  get token() { return this.#status().token; }
  /** Its times are in seconds. */
  get stats() { return this.#status().stats; }

  /**
   * Lists every entity, or those that have a type.
   * @template T
   * @param {Held<T>} [type]
   * @returns {Entity[]}
   */
  entities(type) {
    const from = this.#call(Op.entities, type === undefined ? noType : this.#indexOf(type));
    return Array.from({ length: this.#caller.size / 8 }, () => from.uint53());
  }

  /** @param {Entity} entity */
  alive(entity) { return this.#call(Op.alive, noType, entity).bool(); }

  /**
   * Returns what Sightline itself knows of an entity.
   * @param {Entity} entity
   */
  facts(entity) {
    const from = this.#call(Op.facts, noType, entity);
    return { root: from.uint53(), parent: from.uint53(), owner: from.uint32(), pending: from.bool(), stale: from.bool(), predicted: from.bool() };
  }

  /**
   * Returns a copy of the newest value, or undefined if the entity has none.
   * @template T
   * @param {Entity} entity
   * @param {Held<T>} type
   */
  get(entity, type) { return this.#get(Op.get, entity, type); }

  /**
   * Is `get` for the value to draw. For an entity that is not to be drawn, it is the nearest value: see `isDrawn`.
   * @template T
   * @param {Entity} entity
   * @param {Type<T, "component">} type
   */
  getDrawn(entity, type) { return this.#get(Op.getDrawn, entity, type); }

  /**
   * Returns every entity's newest value of a component, in one call.
   * @template T
   * @param {Type<T, "component">} type
   */
  all(type) { return this.#column(Op.column, type); }

  /**
   * Is `all` for the values to draw.
   * @template T
   * @param {Type<T, "component">} type
   */
  allDrawn(type) { return this.#column(Op.columnDrawn, type); }

  /**
   * Reports whether an entity is to be drawn. It is not before its spawn's moment, once a system has despawned it, or
   * while it is being removed.
   * @param {Entity} entity
   */
  isDrawn(entity) { return this.#call(Op.isDrawn, noType, entity).bool(); }

  /**
   * Returns where to draw an entity, taken through all that it rides on, or undefined if none of those has a position.
   * For an entity that is not to be drawn, it is the nearest place: see `isDrawn`.
   * @param {Entity} entity
   */
  drawInWorld(entity) {
    const from = this.#call(Op.drawInWorld, noType, entity);
    return from.bool() ? readPoint(from) : undefined;
  }

  /**
   * Returns what an entity's drawn position counts from, or 0.
   * @param {Entity} entity
   * @returns {Entity}
   */
  drawnParent(entity) { return this.#call(Op.drawnParent, noType, entity).uint53(); }

  /** Returns the moment, in the server's ticks, at which all that is not predicted is drawn. */
  drawnTick() { return this.#call(Op.drawnTick).float64(); }

  /**
   * Returns the corners of what an entity's Sight takes in, anticlockwise.
   * @param {Entity} entity
   */
  sightOutline(entity) {
    const from = this.#call(Op.outline, noType, entity);
    return Array.from({ length: from.count() }, () => readPoint(from));
  }

  /**
   * Queues a command.
   * @template T
   * @param {Type<T, "command">} type
   * @param {NoInfer<T>} command
   */
  send(type, command) { this.#write(Op.send, type, 0, command); }

  /**
   * `provide` is asked once per tick for each entity that the player owns, and returns undefined for no input.
   * @template T
   * @param {Type<T, "input">} type
   * @param {(entity: Entity) => NoInfer<T> | undefined} provide
   */
  provideInput(type, provide) {
    checkFunction(provide);
    this.#listeners.delete(keyOf(Signal.input, this.#indexOf(type)));
    return this.#listen(Signal.input, type.index, provide, (entity) => {
      const input = provide(entity);
      if (input !== undefined) this.#write(Op.answer, type, 0, input);
    });
  }

  /**
   * Makes an object ahead of the server, which must spawn it with the same key. `init` fills it in with `set`.
   * If `init` throws, so does this call, and there is no object.
   * @param {bigint} key
   * @param {number} prefab one of `Prefabs`
   * @param {(entity: Entity) => void} [init]
   * @returns {Entity}
   */
  spawnPredicted(key, prefab, init) {
    if (init !== undefined) checkFunction(init);
    const data = this.#data();
    data.bigint(key, "the key", false);
    data.integer(prefab, "the prefab", 4, false);
    /** @type {unknown[]} */
    const thrown = [];
    this.#init = (entity) => {
      try {
        init?.(entity);
      } catch (cause) {
        thrown.push(cause);
        if (!this.#closed && this.alive(entity)) this.discard(entity);
      }
    };
    const made = this.#call(Op.spawnPredicted, noType, 0, data).uint53();
    if (thrown.length > 0) throw thrown[0];
    return made;
  }

  /**
   * Gives a pending entity a value.
   * @template T
   * @param {Entity} entity
   * @param {Held<T>} type
   * @param {NoInfer<T>} value
   */
  set(entity, type, value) { this.#write(Op.set, type, entity, value); }

  /** @param {Entity} entity a pending one */
  discard(entity) { this.#call(Op.discard, noType, entity); }

  /**
   * Says whether the game's systems simulate an object. By default they simulate what the player owns.
   * @param {Entity} entity
   * @param {boolean} predicted
   */
  predict(entity, predicted) {
    const data = this.#data();
    data.bool(predicted, "predicted");
    this.#call(Op.predict, noType, entity, data);
  }

  /** @param {() => void} callback */
  onConnect(callback) { return this.#listen(Signal.connect, noType, callback, () => callback()); }

  /** @param {(cause: SightlineError) => void} callback */
  onDisconnect(callback) { return this.#listen(Signal.disconnect, noType, callback, (_, data) => callback(readFailure(new Reader(data)))); }

  /** @param {(fault: SightlineError) => void} callback replaces a warning on the console */
  onFault(callback) { return this.#listen(Signal.fault, noType, callback, (_, data) => callback(readFailure(new Reader(data)))); }

  /** @param {(entity: Entity) => void} callback */
  onSpawned(callback) { return this.#listen(Signal.spawned, noType, callback, (entity) => callback(entity)); }

  /** @param {(entity: Entity, reason: "hidden" | "destroyed") => void} callback can still read the entity */
  onRemoved(callback) { return this.#listen(Signal.removed, noType, callback, (entity, data) => callback(entity, removals[data[0]])); }

  /** @param {(entity: Entity, stale: boolean) => void} callback */
  onStale(callback) { return this.#listen(Signal.stale, noType, callback, (entity, data) => callback(entity, data[0] !== 0)); }

  /** @param {(entity: Entity) => void} callback */
  onConfirmed(callback) { return this.#listen(Signal.confirmed, noType, callback, (entity) => callback(entity)); }

  /** @param {(entity: Entity, reason: "rejected" | "wrong prefab" | "expired" | "input lost" | "discarded") => void} callback */
  onDropped(callback) { return this.#listen(Signal.dropped, noType, callback, (entity, data) => callback(entity, drops[data[0]])); }

  /**
   * @template T
   * @param {Held<T>} type
   * @param {(entity: Entity) => void} callback
   */
  onChanged(type, callback) { return this.#listen(Signal.changed, this.#indexOf(type), callback, (entity) => callback(entity)); }

  /**
   * @template T
   * @param {Held<T>} type
   * @param {(entity: Entity) => void} callback
   */
  onCleared(type, callback) { return this.#listen(Signal.cleared, this.#indexOf(type), callback, (entity) => callback(entity)); }

  /**
   * @template T
   * @param {Type<T, "event">} type
   * @param {(event: T) => void} callback
   */
  onEvent(type, callback) { return this.#listen(Signal.event, this.#indexOf(type), callback, (_, data) => callback(type.read(new Reader(data)))); }

  /**
   * @param {number} signal
   * @param {number} type
   * @param {unknown} callback the game's, which the listener calls
   * @param {Listener} listener
   * @returns {Stop}
   */
  #listen(signal, type, callback, listener) {
    checkFunction(callback);
    if (signal !== Signal.fault) {
      const data = this.#data();
      data.integer(signal, "the signal", 4, false);
      this.#call(Op.listen, type, 0, data);
    }
    // The lists are replaced, never changed, since one may be in the middle of being called.
    const key = keyOf(signal, type);
    this.#listeners.set(key, [...(this.#listeners.get(key) ?? []), listener]);
    return () => void this.#listeners.set(key, (this.#listeners.get(key) ?? []).filter((other) => other !== listener));
  }

  /**
   * @template T
   * @param {number} op
   * @param {Entity} entity
   * @param {Held<T>} type
   */
  #get(op, entity, type) {
    const from = this.#call(op, this.#indexOf(type), entity);
    return from.bool() ? type.read(from) : undefined;
  }

  /**
   * @template T
   * @param {number} op
   * @param {Type<T, "component">} type
   * @returns {Column<T>}
   */
  #column(op, type) {
    const key = keyOf(op, this.#indexOf(type));
    const column = this.#columns.get(key) ?? new Column(type);
    this.#columns.set(key, column);
    this.#caller.call(op, type.index, 0, nothing, column);
    column.refilled();
    return column;
  }

  /**
   * @template T
   * @param {number} op
   * @param {Type<T, never>} type
   * @param {Entity} entity
   * @param {T} value
   */
  #write(op, type, entity, value) {
    const index = this.#indexOf(type);
    const data = this.#data();
    type.write(data, value, type.name);
    this.#call(op, index, entity, data);
  }

  /** @param {{index: number}} type */
  #indexOf(type) {
    if (!type || this.#types[type.index] !== type) throw wrongArgument("the type", "one that these bindings export", type);
    return type.index;
  }

  #data() { return this.#writer.reset(); }

  /**
   * @param {number} op
   * @param {{bytes: Uint8Array, size: number}} data
   */
  #call(op, type = noType, entity = 0, data = nothing) {
    if (!Number.isSafeInteger(entity) || entity < 0) throw wrongArgument("the entity", "a number that this client gave", entity);
    return this.#caller.call(op, type, entity, data);
  }
}

/**
 * @param {number} kind a signal or an operation
 * @param {number} type
 */
function keyOf(kind, type) { return type === noType ? kind : kind + 32 * (type + 1); }

/** @param {Reader} from */
function readPoint(from) { return { X: from.float64(), Y: from.float64(), Height: from.float64() }; }

/** @param {unknown} callback */
function checkFunction(callback) {
  if (typeof callback !== "function") throw wrongArgument("the callback", "a function", callback);
}
