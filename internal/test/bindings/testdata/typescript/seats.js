// Plays the players of scenarios. Each line of input is a request, which gets a line in reply: see seats_test.go.
import { createInterface } from "node:readline";
import * as game from "./client/index.js";

const numbers = { hp: game.HP, ammo: game.Ammo, plan: game.Plan, loot: game.Loot, note: game.Note };

async function open() {
  const seat = { sent: [], heard: [] };
  const client = await game.connect({ send: (packet) => seat.sent.push(Buffer.from(packet).toString("base64")) });
  const nameOf = (e) => e === 0 ? "-" : Buffer.from(client.get(e, game.Name).Bytes).toString().replaceAll("\0", "");
  client.onSpawned((e) => seat.heard.push(`spawned:${nameOf(e)}`));
  client.onRemoved((e, why) => seat.heard.push(`${why}:${nameOf(e)}`));
  client.onEvent(game.Event, (event) => seat.heard.push(`event:${event.Name}`));
  client.onFault((fault) => { throw fault; });
  for (const [key, type] of Object.entries(numbers)) client.onCleared(type, (e) => seat.heard.push(`cleared:${nameOf(e)}.${key}`));
  return Object.assign(seat, { client, nameOf });
}

function attributesOf({ client, nameOf }, e) {
  const { root, parent } = client.facts(e);
  const at = client.get(e, game.Position), link = client.get(e, game.Link_);
  return {
    ...Object.fromEntries(Object.entries(numbers).map(([key, type]) => [key, client.get(e, type)?.toString()])),
    at: at && `${at.X},${at.Y},${at.Z}`, link: link && nameOf(link.To), owner: client.get(e, game.Owner)?.Player.toString(),
    prefab: String((client.get(e, game.Prefab)?.ID ?? 1) - 1), under: nameOf(parent), in: nameOf(root === e ? 0 : root),
  };
}

const seats = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { Do, Seat, Packets } = JSON.parse(line);
  if (Do === "open") seats.set(Seat, await open());
  const seat = seats.get(Seat);
  for (const packet of Packets ?? []) seat.client.deliver(Buffer.from(packet, "base64"));
  if (Do === "update") seat.client.update();
  const entities = Object.fromEntries(seat.client.entities(game.Name).map((e) => [seat.nameOf(e), attributesOf(seat, e)]));
  if (Do === "close") seat.client.close();
  console.log(JSON.stringify({ Packets: seat.sent.splice(0), Heard: seat.heard.splice(0), Entities: entities }));
}
