import { SightlineError, wrongArgument } from "./error.js";

const encoder = new TextEncoder();
const loneSurrogate = /\p{Surrogate}/u;
// It is past what the library takes. Without it, a value that contains itself would overflow the stack.
const maxDepth = 200;

/** Writes what a Reader reads. It refuses a value that would not arrive exactly, and names it by `what`. */
export class Writer {
  /** @type {Uint8Array} */
  bytes = new Uint8Array(256);
  size = 0;
  #view = new DataView(this.bytes.buffer);
  #depth = 0;

  /** Starts again, even after a value that was refused halfway. */
  reset() {
    this.size = this.#depth = 0;
    return this;
  }

  /**
   * Returns where so many more bytes start. It may replace the view, so call it first.
   * @param {number} size
   */
  #reserve(size) {
    const start = this.size;
    this.size += size;
    if (this.size > this.bytes.length) {
      const longer = new Uint8Array(2 * this.size);
      longer.set(this.bytes);
      this.bytes = longer;
      this.#view = new DataView(longer.buffer);
    }
    return start;
  }

  /**
   * @param {number} value
   * @param {string} what
   * @param {number} size in bytes
   * @param {boolean} signed
   */
  integer(value, what, size, signed) {
    const least = signed ? -(2 ** (8 * size - 1)) : 0;
    const most = Math.min(least + 2 ** (8 * size) - 1, Number.MAX_SAFE_INTEGER);
    if (!Number.isInteger(value) || value < least || value > most) {
      throw wrongArgument(what, `a whole number from ${least} to ${most}`, value);
    }
    for (let at = this.#reserve(size), rest = value; at < this.size; at++, rest = Math.floor(rest / 256)) {
      this.bytes[at] = rest;
    }
  }

  /**
   * @param {bigint} value
   * @param {string} what
   * @param {boolean} signed
   */
  bigint(value, what, signed) {
    if (typeof value !== "bigint" || value !== (signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value))) {
      throw wrongArgument(what, `a bigint that fits ${signed ? "an int64" : "a uint64"}`, value);
    }
    const at = this.#reserve(8);
    this.#view.setBigUint64(at, value, true);
  }

  /**
   * @param {number} value
   * @param {string} what
   * @param {number} size in bytes
   */
  float(value, what, size) {
    if (typeof value !== "number") throw wrongArgument(what, "a number", value);
    const at = this.#reserve(size);
    if (size === 4) this.#view.setFloat32(at, value, true);
    else this.#view.setFloat64(at, value, true);
  }

  /**
   * @param {boolean} value
   * @param {string} what
   */
  bool(value, what) {
    if (typeof value !== "boolean") throw wrongArgument(what, "true or false", value);
    this.count(Number(value));
  }

  /** @param {number} count */
  count(count) {
    for (let rest = count; ; rest >>>= 7) {
      const at = this.#reserve(1);
      this.bytes[at] = rest < 128 ? rest : rest | 128;
      if (rest < 128) return;
    }
  }

  /**
   * @param {string} value
   * @param {string} what
   */
  string(value, what) {
    if (typeof value !== "string" || loneSurrogate.test(value)) throw wrongArgument(what, "a string of whole Unicode characters", value);
    this.blob(encoder.encode(value), what);
  }

  /**
   * @param {Uint8Array} value
   * @param {string} what
   * @param {number} [length] of a Go array
   */
  blob(value, what, length) {
    if (!(value instanceof Uint8Array)) throw wrongArgument(what, "a Uint8Array", value);
    this.#length(value.length, what, length);
    const at = this.#reserve(value.length);
    this.bytes.set(value, at);
  }

  /**
   * Starts an array, whose elements the caller writes.
   * @param {readonly unknown[]} value
   * @param {string} what
   * @param {number} [length] of a Go array
   */
  array(value, what, length) {
    if (!Array.isArray(value)) throw wrongArgument(what, "an array", value);
    this.#length(value.length, what, length);
  }

  /**
   * Starts a map, whose entries the caller writes.
   * @param {ReadonlyMap<unknown, unknown>} value
   * @param {string} what
   */
  map(value, what) {
    if (!(value instanceof Map)) throw wrongArgument(what, "a Map", value);
    this.count(value.size);
  }

  /**
   * Starts a struct, whose fields the caller writes.
   * @param {unknown} value
   * @param {string} what
   */
  struct(value, what) {
    if (typeof value !== "object" || value === null) throw wrongArgument(what, "an object", value);
  }

  /**
   * Starts the contents of a slice, a map or an optional value, which the caller writes before it calls `leave`.
   * @param {string} what
   */
  enter(what) {
    this.#depth++;
    if (this.#depth > maxDepth) throw new SightlineError("argument", `${what} nests too deeply, or contains itself`);
  }

  leave() { this.#depth--; }

  /**
   * @param {number} length
   * @param {string} what
   * @param {number | undefined} fixed
   */
  #length(length, what, fixed) {
    if (fixed === undefined) this.count(length);
    else if (length !== fixed) throw wrongArgument(`the length of ${what}`, String(fixed), length);
  }
}
