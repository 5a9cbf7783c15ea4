import { SightlineError } from "./error.js";
import { Writer } from "./writer.js";
export type Link = {
    send: (packet: Uint8Array) => void;
    close?: (why: SightlineError) => void;
};
export type Options = {
    credential?: string | Uint8Array;
    /**
     * An earlier client's `token`.
     */
    resume?: Uint8Array;
    /**
     * For WebTransport, the hash of a development certificate.
     */
    trustHash?: string;
    inputMargin?: number;
    pendingExpiry?: number;
    teleportSpeed?: number;
    /**
     * In seconds.
     */
    timeout?: number;
    /**
     * In seconds.
     */
    grace?: number;
    /**
     * In seconds.
     */
    fadeTime?: number;
    /**
     * Where client.wasm is, if not beside the bindings.
     */
    wasm?: URL | string;
};
/**
 * A connection that the game carries itself. Hand each packet from the server to `Client.deliver`.
 * @typedef {object} Link
 * @property {(packet: Uint8Array) => void} send
 * @property {(why: SightlineError) => void} [close]
 */
/**
 * Those that the Go client has too mean the same, and have the same defaults.
 * @typedef {object} Options
 * @property {string | Uint8Array} [credential]
 * @property {Uint8Array} [resume] An earlier client's `token`.
 * @property {string} [trustHash] For WebTransport, the hash of a development certificate.
 * @property {number} [inputMargin]
 * @property {number} [pendingExpiry]
 * @property {number} [teleportSpeed]
 * @property {number} [timeout] In seconds.
 * @property {number} [grace] In seconds.
 * @property {number} [fadeTime] In seconds.
 * @property {URL | string} [wasm] Where client.wasm is, if not beside the bindings.
 */
/**
 * @param {string} manifest
 * @param {string | URL | Link | Uint8Array} server
 * @param {Options} options
 */
export declare function writeOptions(manifest: string, server: string | URL | Link | Uint8Array, options: Options): Writer;
