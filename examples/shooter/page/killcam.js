// Plays the film that the server sends to a dead player. A film is a second client, so the same Scene draws it.
import { connect, KillCam } from "./client/index.js";
import { Scene } from "./scene.js";
/** @import { Client, Entity } from "./client/index.js" */

export class KillCamPlayer {
  #live;
  /** @type {{holder: Entity, client: Client, scene: Scene} | undefined} */
  #film;

  /** @param {Client} live */
  constructor(live) {
    this.#live = live;
    live.onSpawned((entity) => this.#start(entity));
    live.onChanged(KillCam, (entity) => this.#start(entity));
  }

  /** Draws the next frame, if there is a film. The server takes it away at the respawn. @param {number} seconds */
  draw(seconds) {
    if (this.#film && !this.#live.alive(this.#film.holder)) this.#stop();
    this.#film?.client.advance(seconds);
    this.#film?.scene.draw();
    return this.#film !== undefined;
  }

  /** @param {Entity} holder */
  async #start(holder) {
    const killCam = this.#live.get(holder, KillCam);
    if (!killCam) return;
    const client = await connect(killCam.Film);
    this.#stop();
    this.#film = { holder, client, scene: new Scene(client) };
  }

  #stop() {
    this.#film?.client.close();
    this.#film = undefined;
  }
}
