// The page only draws and takes input. The rules, the prediction and the network are Go, in client/client.wasm.
import { connect, Controls, Join, Leave, Lobby, SightlineError } from "./client/index.js";
import { readControls } from "./controls.js";
import { element, make, write } from "./dom.js";
import { Hud } from "./hud.js";
import { KillCamPlayer } from "./killcam.js";
import { Scene } from "./scene.js";
/** @import { Client } from "./client/index.js" */

const nameBox = /** @type {HTMLInputElement} */ (element("name"));
nameBox.value = sessionStorage.getItem("name") ?? `Player ${Math.floor(10 + Math.random() * 90)}`;

/** The client in use. It is exported for the browser's console, and for tests. @type {Client | undefined} */
export let client;

element("login").onsubmit = async (event) => {
  event.preventDefault();
  sessionStorage.setItem("name", nameBox.value);
  element("enter").toggleAttribute("disabled", true);
  write("problem", "");
  try {
    client = await connect(new URL("play", location.href.replace(/^http/, "ws")), { credential: nameBox.value });
    await play(client);
  } catch (error) {
    write("problem", `Disconnected: ${(error instanceof SightlineError && error.reason) || error}`);
  }
  client?.close();
  client = undefined;
  element("enter").toggleAttribute("disabled", false);
  document.body.dataset.screen = "login";
};

/** Runs until `advance` throws why the connection has ended. @param {Client} client */
async function play(client) {
  const scene = new Scene(client);
  const hud = new Hud(client);
  const killCam = new KillCamPlayer(client);
  client.provideInput(Controls, (entity) => (entity === client.pawn ? readControls(scene.pawnOnScreen) : undefined));
  client.onSpawned((entity) => listMatches(client, client.get(entity, Lobby)));
  client.onChanged(Lobby, (entity) => listMatches(client, client.get(entity, Lobby)));
  element("leave").onclick = () => client.send(Leave, {});

  for (let before = performance.now(); ; ) {
    await nextFrame();
    const now = performance.now();
    const seconds = (now - before) / 1000;
    client.advance(seconds);
    before = now;
    const screen = client.room === "" ? "login" : client.room === "lobby" ? "lobby" : "match";
    document.body.dataset.screen = screen;
    if (screen === "match") {
      const replaying = killCam.draw(seconds);
      if (!replaying) scene.draw();
      hud.update(replaying);
    }
  }
}

/** A hidden tab gets no frames, so a timer keeps its session alive. */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 250);
  });
}

/** @param {Client} client @param {Lobby | undefined} lobby */
function listMatches(client, lobby) {
  if (!lobby) return;
  const rows = lobby.Matches.map(({ Name, People, Seats }) => {
    const button = make("button", "", People === 0 ? "Start" : People < Seats ? "Join" : "Full");
    button.toggleAttribute("disabled", People >= Seats);
    button.onclick = () => client.send(Join, { Match: Name });
    return make("li", "", make("b", "", Name), make("span", "", People === 0 ? "new" : `${People} of ${Seats} people`), button);
  });
  element("matches").replaceChildren(...rows);
}
