/** Reads the values that the library writes: little-endian and unpadded, with varints for lengths. */
export declare class Reader {
    bytes: Uint8Array<ArrayBufferLike>;
    view: DataView<ArrayBufferLike>;
    at: number;
    /** @param {Uint8Array} bytes */
    constructor(bytes: Uint8Array);
    /**
     * Returns where the bytes passed over start.
     * @param {number} size
     */
    skip(size: number): number;
    bool(): boolean;
    int8(): number;
    uint8(): number;
    int16(): number;
    uint16(): number;
    int32(): number;
    uint32(): number;
    int64(): bigint;
    uint64(): bigint;
    float32(): number;
    float64(): number;
    /** An entity or a counter, which stay below 2^53. */
    uint53(): number;
    count(): number;
    /**
     * @param {number} size
     * @returns {Uint8Array}
     */
    copy(size: number): Uint8Array;
    string(): string;
}
