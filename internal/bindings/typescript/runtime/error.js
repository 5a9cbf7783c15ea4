/** @typedef {"argument" | "dead" | "closed" | "backlog" | "stale" | "panic" | "error"} ErrorKind */

/** What every call throws, and what `onFault` and `onDisconnect` are given. */
export class SightlineError extends Error {
  /**
   * @param {ErrorKind} kind
   * @param {string} message
   */
  constructor(kind, message, code = "", reason = "") {
    super(message);
    this.name = "SightlineError";
    /** @readonly */
    this.kind = kind;
    /** @readonly Why the connection ended, such as "kicked" or "refused", if either side said. */
    this.code = code;
    /** @readonly The text that came with the code. It may be the server's: show it as text. */
    this.reason = reason;
  }
}

/**
 * @param {string} what
 * @param {string} wanted
 * @param {unknown} value
 */
export function wrongArgument(what, wanted, value) {
  const isShort = ["number", "bigint", "boolean", "undefined"].includes(typeof value) || value === null;
  const got = isShort ? String(value) : `of type ${typeof value}`;
  return new SightlineError("argument", `${what} must be ${wanted}, but is ${got}`);
}
