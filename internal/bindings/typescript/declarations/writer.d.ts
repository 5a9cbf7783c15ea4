/** Writes what a Reader reads. It refuses a value that would not arrive exactly, and names it by `what`. */
export declare class Writer {
    #private;
    /** @type {Uint8Array} */
    bytes: Uint8Array;
    size: number;
    /** Starts again, even after a value that was refused halfway. */
    reset(): this;
    /**
     * @param {number} value
     * @param {string} what
     * @param {number} size in bytes
     * @param {boolean} signed
     */
    integer(value: number, what: string, size: number, signed: boolean): void;
    /**
     * @param {bigint} value
     * @param {string} what
     * @param {boolean} signed
     */
    bigint(value: bigint, what: string, signed: boolean): void;
    /**
     * @param {number} value
     * @param {string} what
     * @param {number} size in bytes
     */
    float(value: number, what: string, size: number): void;
    /**
     * @param {boolean} value
     * @param {string} what
     */
    bool(value: boolean, what: string): void;
    /** @param {number} count */
    count(count: number): void;
    /**
     * @param {string} value
     * @param {string} what
     */
    string(value: string, what: string): void;
    /**
     * @param {Uint8Array} value
     * @param {string} what
     * @param {number} [length] of a Go array
     */
    blob(value: Uint8Array, what: string, length?: number): void;
    /**
     * Starts an array, whose elements the caller writes.
     * @param {readonly unknown[]} value
     * @param {string} what
     * @param {number} [length] of a Go array
     */
    array(value: readonly unknown[], what: string, length?: number): void;
    /**
     * Starts a map, whose entries the caller writes.
     * @param {ReadonlyMap<unknown, unknown>} value
     * @param {string} what
     */
    map(value: ReadonlyMap<unknown, unknown>, what: string): void;
    /**
     * Starts a struct, whose fields the caller writes.
     * @param {unknown} value
     * @param {string} what
     */
    struct(value: unknown, what: string): void;
    /**
     * Starts the contents of a slice, a map or an optional value, which the caller writes before it calls `leave`.
     * @param {string} what
     */
    enter(what: string): void;
    leave(): void;
}
