/** @typedef {"argument" | "dead" | "closed" | "backlog" | "stale" | "panic" | "error"} ErrorKind */
export type ErrorKind = "argument" | "dead" | "closed" | "backlog" | "stale" | "panic" | "error";
/** What every call throws, and what `onFault` and `onDisconnect` are given. */
export declare class SightlineError extends Error {
    /** @readonly */
    readonly kind: ErrorKind;
    /** @readonly Why the connection ended, such as "kicked" or "refused", if either side said. */
    readonly code: string;
    /** @readonly The text that came with the code. It may be the server's: show it as text. */
    readonly reason: string;
    /**
     * @param {ErrorKind} kind
     * @param {string} message
     */
    constructor(kind: ErrorKind, message: string, code?: string, reason?: string);
}
/**
 * @param {string} what
 * @param {string} wanted
 * @param {unknown} value
 */
export declare function wrongArgument(what: string, wanted: string, value: unknown): SightlineError;
