import { Column } from "./types.js";
import { Writer } from "./writer.js";
import type { SightlineError } from "./error.js";
import type { Link, Options } from "./options.js";
import type { Entity, Type } from "./types.js";
export type Held<T> = Type<T, "component"> | Type<T, "stored value">;
export type Stop = () => void;
export type Listener = (entity: Entity, data: Uint8Array) => void;
/**
 * The generated `connect` calls this.
 * @param {{manifest: string, types: readonly unknown[], wasm: URL}} game
 * @param {string | URL | Link | Uint8Array} server
 * @param {Options} options
 */
export declare function open(game: {
    manifest: string;
    types: readonly unknown[];
    wasm: URL;
}, server: string | URL | Link | Uint8Array, options?: Options): Promise<Client>;
/** A world that holds what one player may know. Each method is the Go client's of the same name. */
export declare class Client {
    #private;
    /**
     * Use `connect`.
     * @param {import("./library.js").Library} library
     * @param {readonly unknown[]} types
     * @param {Writer} options
     * @param {Link} link
     */
    constructor(library: import("./library.js").Library, types: readonly unknown[], options: Writer, link: Link);
    /**
     * Call it once for each displayed frame. It applies what has come, calls the callbacks, predicts and replies.
     * Once the connection has ended for good it throws why, and the world stays as it was.
     * @param {number} seconds since the last call. Less than 0 counts as 0
     */
    advance(seconds: number): void;
    /** Does exactly one tick, for a caller that keeps the server's rate itself. */
    update(): void;
    /** @param {number} tick of a recording, which the next `advance` shows */
    seek(tick: number): void;
    /** @param {number} speed of a recording. 0 pauses it */
    setSpeed(speed: number): void;
    /** @param {number} player whose view of a recording to show, or 0 for the whole world */
    setView(player: number): void;
    /** Returns a recording's first and last ticks, the one that is shown, and its players. */
    replayStatus(): {
        first: number;
        last: number;
        tick: number;
        players: number[];
    };
    /** Ends the session. Any other call then throws. */
    close(): void;
    /** @param {Uint8Array} packet one that came over the game's own link */
    deliver(packet: Uint8Array): void;
    /** Is 0 until the first frame. */
    get player(): number;
    get team(): number;
    /** @returns {Entity} */
    get pawn(): Entity;
    get room(): string;
    get connected(): boolean;
    get now(): number;
    get tickRate(): number;
    /** Lets another client take over this session, through the option `resume`. Keep it secret. */
    get token(): Uint8Array<ArrayBufferLike>;
    /** Its times are in seconds. */
    get stats(): {
        serverTick: number;
        frames: number;
        bytesReceived: number;
        bytesSent: number;
        confirmed: number;
        dropped: number;
        rollbacks: number;
        roundTrip: number;
        drawDelay: number;
        loss: number;
    };
    /**
     * Lists every entity, or those that have a type.
     * @template T
     * @param {Held<T>} [type]
     * @returns {Entity[]}
     */
    entities<T>(type?: Held<T>): Entity[];
    /** @param {Entity} entity */
    alive(entity: Entity): boolean;
    /**
     * Returns what Sightline itself knows of an entity.
     * @param {Entity} entity
     */
    facts(entity: Entity): {
        root: number;
        parent: number;
        owner: number;
        pending: boolean;
        stale: boolean;
        predicted: boolean;
    };
    /**
     * Returns a copy of the newest value, or undefined if the entity has none.
     * @template T
     * @param {Entity} entity
     * @param {Held<T>} type
     */
    get<T>(entity: Entity, type: Held<T>): T | undefined;
    /**
     * Is `get` for the value to draw. For an entity that is not to be drawn, it is the nearest value: see `isDrawn`.
     * @template T
     * @param {Entity} entity
     * @param {Type<T, "component">} type
     */
    getDrawn<T>(entity: Entity, type: Type<T, "component">): T | undefined;
    /**
     * Returns every entity's newest value of a component, in one call.
     * @template T
     * @param {Type<T, "component">} type
     */
    all<T>(type: Type<T, "component">): Column<T>;
    /**
     * Is `all` for the values to draw.
     * @template T
     * @param {Type<T, "component">} type
     */
    allDrawn<T>(type: Type<T, "component">): Column<T>;
    /**
     * Reports whether an entity is to be drawn. It is not before its spawn's moment, once a system has despawned it, or
     * while it is being removed.
     * @param {Entity} entity
     */
    isDrawn(entity: Entity): boolean;
    /**
     * Returns where to draw an entity, taken through all that it rides on, or undefined if none of those has a position.
     * For an entity that is not to be drawn, it is the nearest place: see `isDrawn`.
     * @param {Entity} entity
     */
    drawInWorld(entity: Entity): {
        X: number;
        Y: number;
        Height: number;
    } | undefined;
    /**
     * Returns what an entity's drawn position counts from, or 0.
     * @param {Entity} entity
     * @returns {Entity}
     */
    drawnParent(entity: Entity): Entity;
    /** Returns the moment, in the server's ticks, at which all that is not predicted is drawn. */
    drawnTick(): number;
    /**
     * Returns the corners of what an entity's Sight takes in, anticlockwise.
     * @param {Entity} entity
     */
    sightOutline(entity: Entity): {
        X: number;
        Y: number;
        Height: number;
    }[];
    /**
     * Queues a command.
     * @template T
     * @param {Type<T, "command">} type
     * @param {NoInfer<T>} command
     */
    send<T>(type: Type<T, "command">, command: NoInfer<T>): void;
    /**
     * `provide` is asked once per tick for each entity that the player owns, and returns undefined for no input.
     * @template T
     * @param {Type<T, "input">} type
     * @param {(entity: Entity) => NoInfer<T> | undefined} provide
     */
    provideInput<T>(type: Type<T, "input">, provide: (entity: Entity) => NoInfer<T> | undefined): Stop;
    /**
     * Makes an object ahead of the server, which must spawn it with the same key. `init` fills it in with `set`.
     * If `init` throws, so does this call, and there is no object.
     * @param {bigint} key
     * @param {number} prefab one of `Prefabs`
     * @param {(entity: Entity) => void} [init]
     * @returns {Entity}
     */
    spawnPredicted(key: bigint, prefab: number, init?: (entity: Entity) => void): Entity;
    /**
     * Gives a pending entity a value.
     * @template T
     * @param {Entity} entity
     * @param {Held<T>} type
     * @param {NoInfer<T>} value
     */
    set<T>(entity: Entity, type: Held<T>, value: NoInfer<T>): void;
    /** @param {Entity} entity a pending one */
    discard(entity: Entity): void;
    /**
     * Says whether the game's systems simulate an object. By default they simulate what the player owns.
     * @param {Entity} entity
     * @param {boolean} predicted
     */
    predict(entity: Entity, predicted: boolean): void;
    /** @param {() => void} callback */
    onConnect(callback: () => void): Stop;
    /** @param {(cause: SightlineError) => void} callback */
    onDisconnect(callback: (cause: SightlineError) => void): Stop;
    /** @param {(fault: SightlineError) => void} callback replaces a warning on the console */
    onFault(callback: (fault: SightlineError) => void): Stop;
    /** @param {(entity: Entity) => void} callback */
    onSpawned(callback: (entity: Entity) => void): Stop;
    /** @param {(entity: Entity, reason: "hidden" | "destroyed") => void} callback can still read the entity */
    onRemoved(callback: (entity: Entity, reason: "hidden" | "destroyed") => void): Stop;
    /** @param {(entity: Entity, stale: boolean) => void} callback */
    onStale(callback: (entity: Entity, stale: boolean) => void): Stop;
    /** @param {(entity: Entity) => void} callback */
    onConfirmed(callback: (entity: Entity) => void): Stop;
    /** @param {(entity: Entity, reason: "rejected" | "wrong prefab" | "expired" | "input lost" | "discarded") => void} callback */
    onDropped(callback: (entity: Entity, reason: "rejected" | "wrong prefab" | "expired" | "input lost" | "discarded") => void): Stop;
    /**
     * @template T
     * @param {Held<T>} type
     * @param {(entity: Entity) => void} callback
     */
    onChanged<T>(type: Held<T>, callback: (entity: Entity) => void): Stop;
    /**
     * @template T
     * @param {Held<T>} type
     * @param {(entity: Entity) => void} callback
     */
    onCleared<T>(type: Held<T>, callback: (entity: Entity) => void): Stop;
    /**
     * @template T
     * @param {Type<T, "event">} type
     * @param {(event: T) => void} callback
     */
    onEvent<T>(type: Type<T, "event">, callback: (event: T) => void): Stop;
}
