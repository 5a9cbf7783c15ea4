import { SightlineError, wrongArgument } from "./error.js";
import { Writer } from "./writer.js";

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
export function writeOptions(manifest, server, options) {
  const { credential = "", resume = new Uint8Array(), trustHash = "", inputMargin, pendingExpiry, teleportSpeed, timeout, grace, fadeTime, wasm: _, ...unknown } = options;
  for (const name of Object.keys(unknown)) throw new SightlineError("argument", `there is no option ${name}`);
  const to = new Writer();
  to.string(manifest, "the manifest");
  to.string(urlOf(server), "the URL");
  to.string(trustHash, "trustHash");
  if (typeof credential === "string") to.string(credential, "credential");
  else to.blob(credential, "credential");
  to.blob(resume, "resume");
  for (const [name, value] of Object.entries({ inputMargin, pendingExpiry })) {
    to.bool(value !== undefined, name);
    if (value !== undefined) to.integer(value, name, 4, true);
  }
  for (const [name, value] of Object.entries({ teleportSpeed, timeout, grace, fadeTime })) {
    to.bool(value !== undefined, name);
    if (value !== undefined) to.float(value, name, 8);
  }
  to.blob(server instanceof Uint8Array ? server : new Uint8Array(), "the replay");
  return to;
}

/**
 * Is empty for a link or a replay.
 * @param {string | URL | Link | Uint8Array} server
 */
function urlOf(server) {
  if (server instanceof Uint8Array && server.length > 0) return "";
  const url = typeof server === "string" || server instanceof URL ? String(server) : "";
  if (url === "" && typeof (/** @type {Link} */ (server)?.send) !== "function") {
    throw wrongArgument("the server", "a URL, a link that has a send function, or the bytes of a replay", server);
  }
  if (url.startsWith("ws") && !("WebSocket" in globalThis)) {
    throw new SightlineError("error", "there is no WebSocket here: use Node 22, or give Node 20 the flag --experimental-websocket");
  }
  return url;
}
