import { wrongArgument } from "./error.js";
import { Reader } from "./reader.js";

/** @typedef {number} Entity Names an entity in one client's world, and is never used again. 0 is none. */

/**
 * A registered type. Its roles are among "component", "stored value", "event", "command" and "input".
 * @template T
 * @template {string} Role
 * @typedef {object} Type
 * @property {string} name
 * @property {Record<Role, true>} roles
 * @property {() => T} create Returns the zero value.
 * @property {number} index
 * @property {number} size
 * @property {(from: Reader, into?: T) => T} read
 * @property {(to: import("./writer.js").Writer, value: T, what: string) => void} write
 */

/**
 * One component of every entity that has it. The next call for the same column refills it.
 * @template T
 */
export class Column {
  #type;
  #length = 0;
  /** @ignore For the client alone. */
  reader = new Reader(new Uint8Array(0));

  /** @param {Type<T, "component">} type */
  constructor(type) { this.#type = type; }

  /** @ignore For the client alone. */
  refilled() { this.#length = this.reader.view.getUint32(0, true); }

  get length() { return this.#length; }

  /**
   * @param {number} row
   * @returns {Entity}
   */
  entity(row) {
    this.#seek(row, 8, 8);
    return this.reader.uint53();
  }

  /**
   * Fills `into` if it is given, and so makes no garbage. Get one from the type's `create`.
   * @param {number} row
   * @param {T} [into]
   */
  value(row, into) {
    this.#seek(row, 8 + 8 * this.#length, this.#type.size);
    return this.#type.read(this.reader, into);
  }

  /** @returns {Generator<[Entity, T], void>} */
  *[Symbol.iterator]() {
    for (let row = 0; row < this.#length; row++) yield [this.entity(row), this.value(row)];
  }

  /**
   * @param {number} row
   * @param {number} first
   * @param {number} size
   */
  #seek(row, first, size) {
    if (row >>> 0 !== row || row >= this.#length) throw wrongArgument("the row", `a whole number below ${this.#length}`, row);
    this.reader.at = first + row * size;
  }
}
