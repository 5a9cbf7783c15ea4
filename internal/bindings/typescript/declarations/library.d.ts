import { SightlineError } from "./error.js";
import { Reader } from "./reader.js";
export type Library = {
    open: (callback: Callback, options: Uint8Array, size: number, reply: Uint8Array) => number;
    call: (client: number, op: number, type: number, entity: number, data: Uint8Array, size: number, reply: Uint8Array) => number;
};
export type Callback = (signal: number, type: number, entity: number, data: Uint8Array | undefined) => void;
/**
 * The flat interface, as the WebAssembly module gives it. Each function returns the size of its reply, which is
 * negative for a failure.
 * @typedef {object} Library
 * @property {(callback: Callback, options: Uint8Array, size: number, reply: Uint8Array) => number} open
 * @property {(client: number, op: number, type: number, entity: number, data: Uint8Array, size: number, reply: Uint8Array) => number} call
 */
/** @typedef {(signal: number, type: number, entity: number, data: Uint8Array | undefined) => void} Callback */
export declare const Op: Readonly<{
    close: 0;
    update: 1;
    advance: 2;
    status: 3;
    listen: 4;
    entities: 5;
    alive: 6;
    facts: 7;
    get: 8;
    column: 9;
    getDrawn: 10;
    columnDrawn: 11;
    set: 12;
    send: 13;
    answer: 14;
    spawnPredicted: 15;
    discard: 16;
    predict: 17;
    outline: 18;
    deliver: 19;
    drawInWorld: 20;
    drawnParent: 21;
    drawnTick: 22;
    seek: 23;
    setSpeed: 24;
    setView: 25;
    replayStatus: 26;
    isDrawn: 27;
}>;
export declare const Signal: Readonly<{
    connect: 0;
    disconnect: 1;
    spawned: 2;
    removed: 3;
    stale: 4;
    confirmed: 5;
    dropped: 6;
    changed: 7;
    cleared: 8;
    event: 9;
    input: 10;
    fault: 11;
    init: 12;
    packet: 13;
    hangUp: 14;
}>;
export declare const noType: number;
export declare const leastRoom = 8192;
/** @param {Reader} from */
export declare function readFailure(from: Reader): SightlineError;
/**
 * Starts the module at a URL, once for all its clients.
 * @param {URL | string} url
 * @returns {Promise<Library>}
 */
export declare function load(url: URL | string): Promise<Library>;
/** One client's calls. An exception must not unwind through Go, so a callback's waits until its call has returned. */
export declare class Caller {
    #private;
    /**
     * @param {Library} library
     * @param {import("./writer.js").Writer} options
     * @param {Callback} callback
     */
    constructor(library: Library, options: import("./writer.js").Writer, callback: Callback);
    /** The size of the last reply. */
    size: number;
    /**
     * Returns the reply, which lasts until the next call unless it has a place of its own.
     * @param {number} op
     * @param {number} type
     * @param {number} entity
     * @param {{bytes: Uint8Array, size: number}} data
     * @param {{reader: Reader}} [place]
     * @returns {Reader}
     */
    call(op: number, type: number, entity: number, data: {
        bytes: Uint8Array;
        size: number;
    }, place?: {
        reader: Reader;
    }): Reader;
}
