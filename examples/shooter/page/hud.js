// The text over the arena: the score, the kills, and how the connection is doing.
import { Killed, Launcher, Scoreboard } from "./client/index.js";
import { element, make, write } from "./dom.js";
/** @import { Client } from "./client/index.js" */

const teamNames = ["", "Red", "Blue"];
let scoresWanted = false;
element("score").onclick = () => (scoresWanted = !scoresWanted);
onkeydown = onkeyup = (event) => {
  if (event.code !== "Tab" || document.body.dataset.screen !== "match") return;
  event.preventDefault();
  scoresWanted = event.type === "keydown";
};

export class Hud {
  #client;
  #score = Scoreboard.create();
  #killer = "";

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.onSpawned((entity) => this.#showScore(client.get(entity, Scoreboard)));
    client.onChanged(Scoreboard, (entity) => this.#showScore(client.get(entity, Scoreboard)));
    client.onEvent(Killed, (killed) => this.#announce(killed));
  }

  /** @param {boolean} replaying */
  update(replaying) {
    const client = this.#client;
    const alive = client.pawn !== 0 && client.alive(client.pawn);
    if (alive) this.#killer = "";
    const wait = alive ? client.get(client.pawn, Launcher)?.Wait : undefined;
    element("rocket").style.setProperty("--charge", String(wait ? 1 - wait.Left / (wait.Total || 1) : 0));
    element("rocket").classList.toggle("ready", wait?.Left === 0);
    element("scores").hidden = !scoresWanted && this.#score.Winner === 0;
    write("banner", this.#banner(replaying));
    element("match").classList.toggle("replaying", replaying);
    const { roundTrip, loss, confirmed, rollbacks } = client.stats;
    write("link", `${Math.round(roundTrip * 1000)} ms · ${Math.round(loss * 100)}% loss · rockets predicted: ${confirmed} · corrections: ${rollbacks}`);
  }

  /** @param {boolean} replaying */
  #banner(replaying) {
    if (!this.#client.connected) return "The connection has broken. Trying again…";
    if (this.#score.Winner !== 0) return `${teamNames[this.#score.Winner]} wins. The next round starts soon.`;
    return this.#killer && (replaying ? `Kill-cam: how ${this.#killer} got you` : `${this.#killer} got you`);
  }

  /** @param {Scoreboard | undefined} score */
  #showScore(score) {
    if (!score) return;
    this.#score = score;
    write("red", String(score.Red));
    write("blue", String(score.Blue));
    write("goal", `first to ${score.Goal}`);
    const rows = score.Lines.toSorted((a, b) => a.Team - b.Team || b.Kills - a.Kills).map((line) => {
      const note = line.Bot ? " (bot)" : line.Player === this.#client.player ? " (you)" : "";
      return make("tr", "", make("td", "", this.#name(line.Player), note), make("td", "", `${line.Kills}`), make("td", "", `${line.Deaths}`));
    });
    element("lines").replaceChildren(...rows);
  }

  /** @param {Killed} killed */
  #announce({ Killer, Victim, ByRocket }) {
    const item = make("li", "", this.#name(Killer), ByRocket ? " blew up " : " shot ", this.#name(Victim));
    element("feed").append(item);
    setTimeout(() => item.remove(), 5000);
    if (Victim === this.#client.player) this.#killer = this.#name(Killer).textContent ?? "";
  }

  /** @param {number} player */
  #name(player) {
    const line = this.#score.Lines.find((line) => line.Player === player);
    return make("b", teamNames[line?.Team ?? 0].toLowerCase(), line?.Name ?? "Someone");
  }
}
