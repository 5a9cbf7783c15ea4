import { Reader } from "./reader.js";
export type Entity = number;
export type Type<T, Role extends string> = {
    name: string;
    roles: Record<Role, true>;
    /**
     * Returns the zero value.
     */
    create: () => T;
    index: number;
    size: number;
    read: (from: Reader, into?: T) => T;
    write: (to: import("./writer.js").Writer, value: T, what: string) => void;
};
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
export declare class Column<T> {
    #private;
    /** @ignore For the client alone. */
    reader: Reader;
    /** @param {Type<T, "component">} type */
    constructor(type: Type<T, "component">);
    /** @ignore For the client alone. */
    refilled(): void;
    get length(): number;
    /**
     * @param {number} row
     * @returns {Entity}
     */
    entity(row: number): Entity;
    /**
     * Fills `into` if it is given, and so makes no garbage. Get one from the type's `create`.
     * @param {number} row
     * @param {T} [into]
     */
    value(row: number, into?: T): T;
    /** @returns {Generator<[Entity, T], void>} */
    [Symbol.iterator](): Generator<[Entity, T], void>;
}
