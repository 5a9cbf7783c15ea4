// Plays recording.json: see clients_test.go. The young heap must be large enough that no collection hides garbage.
import { readFileSync } from "node:fs";
import { Transform, connect } from "./client/index.js";

const { Ticks, Warm } = JSON.parse(readFileSync("recording.json", "utf8"));
const ticks = Ticks.map((packets) => packets.map((packet) => Buffer.from(packet, "base64")));
const transform = Transform.create();
const scene = new Float32Array(7 * 4096);

function frame(client, packets) {
  for (const packet of packets) client.deliver(packet);
  client.update();
  const drawn = client.allDrawn(Transform);
  for (let row = 0, at = 0; row < drawn.length; row++, at += 7) {
    const { Pos, Rot } = drawn.value(row, transform);
    scene[at] = Pos.X;
    scene[at + 1] = Pos.Y;
    scene[at + 2] = Pos.Z;
    scene[at + 3] = Rot.X;
    scene[at + 4] = Rot.Y;
    scene[at + 5] = Rot.Z;
    scene[at + 6] = Rot.W;
  }
  return drawn.length;
}

async function round() {
  const client = await connect({ send() {} });
  const timed = ticks.slice(Warm);
  for (const packets of ticks.slice(0, Warm)) frame(client, packets);
  globalThis.gc();
  const heap = process.memoryUsage().heapUsed, start = performance.now();
  const Drawn = timed.reduce((count, packets) => count + frame(client, packets), 0);
  const Nanoseconds = (performance.now() - start) * 1e6 / timed.length, Garbage = (process.memoryUsage().heapUsed - heap) / timed.length;
  client.close();
  return { Nanoseconds, Garbage, Drawn };
}

const rounds = [];
while (rounds.length < 15) rounds.push(await round());
console.log(JSON.stringify(rounds.sort((a, b) => a.Nanoseconds - b.Nanoseconds)[7]));
