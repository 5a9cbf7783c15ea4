// Plays the test game, in Node or in a page. tsc checks it against the generated declarations.
import * as game from "./client/index.js";

const { Echo, Echoed, Marker, Order, Plain, Position, Rich, Tangle, Vec, Walk } = game;

/**
 * @param {unknown} value
 * @returns {string}
 */
function show(value) {
  if (value instanceof Map) return `Map(${[...value].map(show).sort()})`;
  if (value instanceof Uint8Array) return `Bytes(${value})`;
  if (Array.isArray(value)) return `[${value.map(show)}]`;
  if (typeof value === "object" && value !== null) return `{${Object.entries(value).map(show).sort()}}`;
  return Object.is(value, -0) ? "-0" : `${typeof value} ${value}`;
}

/** @type {<T>(got: T, want: NoInfer<T>) => void} */
function same(got, want) {
  if (show(got) !== show(want)) throw new Error(`got ${show(got)}, want ${show(want)}`);
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {() => unknown} call
 */
async function fails(kind, text, call) {
  const error = await Promise.resolve().then(call).then(() => "no exception", (thrown) => thrown);
  if (!(error instanceof game.SightlineError) || error.kind !== kind || !error.message.includes(text)) {
    throw new Error(`got ${error?.kind} ${error}, want ${kind} ${text}`);
  }
  return error;
}

/**
 * @param {game.Client} client
 * @param {() => unknown} done
 */
async function until(client, done) {
  for (const start = performance.now(); !done(); client.advance(1 / 60)) {
    if (performance.now() - start > 60_000) throw new Error(`never: ${done}`);
    await new Promise((resolve) => setTimeout(resolve, 16));
  }
}

/**
 * @param {game.Entity} target
 * @returns {game.Echo}
 */
function sample(target) {
  return {
    Plain: {
      Flag: true, I8: -128, U8: 255, I16: -32768, U16: 65535, I32: -2147483648, U32: 4294967295, I64: -9223372036854775807n,
      U64: 18446744073709551615n, Int: 2147483647n, F32: Math.fround(0.1), F64: 5e-324, Signed: -0, Mood: 7, Target: target,
      Digest: Uint8Array.of(1, 0, 255), Corners: [{ X: 1, Y: 2 }, { X: -3, Y: 3.4028234663852886e38 }], Nothing: {}, Inner: { Plain: -2 },
    },
    Rich: {
      Text: "\ufeffa\0é世界👩\u200d🚀\u{10ffff}", Texts: ["", "x"], Blob: Uint8Array.of(0, 128, 255),
      Scores: new Map([["ü", 9007199254740993n], ["", -1n]]), Friends: [0, target], Marks: new Map([[4, {}]]), Pair: ["l", "r"],
      Maybe: { X: 5, Y: 6 }, Next: { ...Rich.create(), Text: "inner" },
    },
  };
}

/** @param {game.Client} client */
async function fieldsArriveExactly(client) {
  const want = sample(client.pawn);
  same(client.get(client.pawn, Plain), want.Plain);
  same(client.get(client.pawn, Rich), want.Rich);
  same([...client.all(Plain)], [[client.pawn, want.Plain]]);
  same(client.all(Plain).value(0, Plain.create()), want.Plain);
  same([...client.all(Marker)], [[client.pawn, {}]]);
  same(client.entities(Rich), [client.pawn]);
  same(client.get(client.pawn, Vec), undefined);
  /** @type {game.Echoed[]} */
  const echoes = [];
  client.onEvent(Echoed, (event) => echoes.push(event));
  client.send(Echo, want);
  client.send(Echo, Echo.create());
  await until(client, () => echoes.length === 2);
  same(echoes, [{ Echo: want, Same: true }, { Echo: Echo.create(), Same: false }]);
}

/** @param {game.Client} client */
async function misuseThrows(client) {
  const { pawn } = client;
  /** @param {object} plain */
  const send = (plain, rich = {}) => () => client.send(Echo, { Plain: { ...Plain.create(), ...plain }, Rich: { ...Rich.create(), ...rich } });
  await fails("argument", "Plain.U8 must be a whole number from 0 to 255, but is 256", send({ U8: 256 }));
  await fails("argument", "Plain.I32", send({ I32: 0.5 }));
  await fails("argument", "Plain.I64 must be a bigint", send({ I64: 1 }));
  await fails("argument", "Plain.U64", send({ U64: -1n }));
  await fails("argument", "the length of Plain.Corners must be 2", send({ Corners: [] }));
  await fails("argument", "Plain.Inner must be an object", send({ Inner: undefined }));
  await fails("argument", "Rich.Text", send({}, { Text: "\ud800" }));
  await fails("error", "maxlen of 16", () => client.send(Order, { What: "x".repeat(17), Key: 0n }));
  // @ts-expect-error a component is no command
  await fails("argument", "Plain is not a registered command", () => client.send(Plain, Plain.create()));
  // @ts-expect-error a stored value has no column
  await fails("argument", "Rich is not a registered component", () => client.all(Rich));
  // @ts-expect-error a name is no type
  await fails("argument", "the type", () => client.get(pawn, "Plain"));
  // @ts-expect-error the callback is missing
  await fails("argument", "the callback", () => client.onSpawned());
  // @ts-expect-error only the server has it
  same([game.Brain, Plain.create().ServerOnly], [undefined, undefined]);
  await fails("argument", "the entity", () => client.get(NaN, Plain));
  await fails("dead", "no entity", () => client.get(0, Plain));
  await fails("dead", "is dead", () => client.get(Number.MAX_SAFE_INTEGER, Plain));
  await fails("argument", "the row", () => client.all(Plain).value(1));
  await fails("argument", "only a pending one", () => client.set(pawn, Vec, { X: 1, Y: 1 }));
  await fails("error", "pending", () => client.discard(pawn));
  await fails("error", "prefab", () => client.spawnPredicted(1n, 9999));
  await fails("argument", "seconds", () => client.advance(NaN));
  await fails("argument", "its own packets", () => client.deliver(Uint8Array.of(1)));
}

/** @param {game.Client} client */
async function tanglesThrow(client) {
  /** @param {Partial<game.Tangle>} fields */
  const send = (fields) => () => client.send(Tangle, { ...Tangle.create(), ...fields });
  await fails("argument", "two keys of a map in Tangle.ByName", send({ ByName: new Map([[{ Name: "a" }, true], [{ Name: "a" }, false]]) }));
  await fails("argument", "two keys of a map in Tangle.ByPair", send({ ByPair: new Map([[["a", "b"], true], [["a", "b"], false]]) }));
  await fails("argument", "two keys of a map in Tangle.ByFloat", send({ ByFloat: new Map([[0.1, true], [0.1 + 1e-12, false]]) }));
  const [inList, inTable, echo] = [Tangle.create(), Tangle.create(), Echo.create()];
  inList.List.push(inList);
  inTable.Table.set(true, inTable);
  echo.Rich.Next = echo.Rich;
  for (const call of [send(inList), send(inTable), () => client.send(Echo, echo)]) await fails("argument", "contains itself", call);
}

/** @param {game.Client} client */
async function aFailedInitLeavesNothing(client) {
  const [before, mine] = [client.entities(), new Error("mine")];
  /** @type {unknown[]} */
  const heard = [];
  const spawn = () => {
    try {
      client.spawnPredicted(7n, game.Prefabs.BigRocket, () => { throw mine; });
    } catch (thrown) {
      heard.push(thrown === mine);
    }
  };
  const stops = [client.onSpawned(() => heard.push("spawned")), client.onDropped(() => heard.push("dropped"))];
  spawn();
  same([heard, client.entities()], [[true], before]);
  client.discard(client.spawnPredicted(7n, game.Prefabs.BigRocket)); // the key is free
  client.discard(client.spawnPredicted(8n, game.Prefabs.BigRocket, spawn)); // inside a callback
  same([heard, client.entities()], [[true, "spawned", "dropped", true, "spawned", "dropped"], before]);
  for (const stop of stops) stop();
}

/** @param {game.Client} client */
async function inputsArePredicted(client) {
  const x = () => client.get(client.pawn, Position)?.X;
  let steps = 0;
  const stop = client.provideInput(Walk, (e) => e === client.pawn ? { Step: steps++ === 0 ? 1 : 0, Crash: false } : undefined);
  await until(client, () => steps > 0);
  same(x(), 1); // the input has only just left
  await until(client, () => client.getDrawn(client.pawn, Position)?.Y === 2);
  const drawn = client.allDrawn(Position).value(0);
  same(client.getDrawn(client.pawn, Position), drawn);
  same(client.drawInWorld(client.pawn), { X: drawn.X, Y: 2, Height: 0 });
  same([client.drawnParent(client.pawn), client.drawnTick() <= client.stats.serverTick], [0, true]);
  stop();
  const at = client.get(client.pawn, Position) ?? Position.create();
  same(new Set(client.sightOutline(client.pawn).map((corner) => Math.round(Math.hypot(corner.X - at.X, corner.Y - at.Y)))).has(5), true);
}

/** @param {game.Client} client */
async function panicsThrow(client) {
  /** @type {string[]} */
  const faults = [];
  const stopFaults = client.onFault((fault) => faults.push(fault.message));
  client.provideInput(Walk, () => ({ Step: 0, Crash: true }));
  await fails("panic", "nil pointer", () => until(client, () => false));
  same(faults.some((fault) => fault.includes("game.walk")), true);
  const stop = client.provideInput(Walk, () => void client.update());
  await fails("error", "no callback may update", () => until(client, () => false));
  stop();
  stopFaults();
}

/** @param {game.Client} client */
async function callbacksTell(client) {
  /** @type {string[]} */
  const heard = [];
  client.onChanged(Plain, (e) => heard.push(`mood ${client.get(e, Plain)?.Mood}`));
  client.onCleared(Marker, () => heard.push("cleared"));
  client.onConfirmed((e) => heard.push(`confirmed ${client.get(e, Vec)?.Y}`));
  client.onDropped((e, why) => heard.push(`${why} ${client.get(e, Rich)?.Text}`));
  const [kept, , discarded] = [1n, 2n, 3n].map((key) => client.spawnPredicted(key, game.Prefabs.BigRocket, (e) => {
    client.set(e, Vec, { X: 3, Y: 4 });
    client.set(e, Rich, { ...Rich.create(), Text: `rocket ${key}` });
  }));
  same(client.facts(kept).pending, true);
  client.discard(discarded);
  for (const order of [{ What: "change", Key: 0n }, { What: "spawn", Key: 1n }, { What: "reject", Key: 2n }]) client.send(Order, order);
  await until(client, () => heard.length === 5);
  same(heard.sort(), ["cleared", "confirmed 4", "discarded rocket 3", "mood 8", "rejected rocket 2"]);
  same(client.facts(kept), { root: kept, parent: 0, owner: client.player, pending: false, stale: false, predicted: true });
  client.predict(kept, false);
  await until(client, () => !client.facts(kept).predicted);
}

/** @param {game.Client} client */
async function longRepliesAreWhole(client) {
  client.send(Order, { What: "crowd", Key: 0n });
  await until(client, () => client.entities(game.Map_).length === 1200);
  await until(client, () => client.allDrawn(game.Map_).length === 1200);
  same([...client.all(game.Map_)].filter(([e, value]) => value.Map === 1 && client.alive(e)).length, 600);
}

/** @param {game.Client} client */
async function theEndIsTold(client) {
  const { pawn } = client;
  /** @type {unknown[]} */
  const heard = [];
  const [placeless] = client.entities(game.Map_);
  same([client.isDrawn(pawn), client.isDrawn(placeless), client.drawInWorld(placeless), client.getDrawn(placeless, Position)], [true, true, undefined, undefined]);
  client.onRemoved((e, why) => heard.push(why, client.get(e, Plain)?.Mood, client.isDrawn(e), client.drawInWorld(e)?.Y, client.getDrawn(e, Position)?.Y));
  client.onDisconnect((cause) => heard.push(cause.code));
  client.send(Order, { What: "despawn", Key: 0n });
  await until(client, () => !client.alive(pawn));
  await fails("dead", `entity ${pawn} is dead`, () => client.get(pawn, Plain));
  client.send(Order, { What: "kick", Key: 0n });
  same((await fails("closed", "kicked", () => until(client, () => false))).reason, "adiós");
  same(heard, ["destroyed", 8, false, 2, 2, "kicked"]);
  client.close();
  client.close();
  await fails("closed", "the client is closed", () => client.entities());
}

/**
 * @param {string} url
 * @param {game.Options} options
 */
export async function check(url, options) {
  options = { ...options, timeout: 60 }; // a busy machine may hold the server up
  await fails("argument", "must start with ws://", () => game.connect("ftp://localhost"));
  await fails("argument", "InputMargin", () => game.connect(url, { inputMargin: -1 }));
  // @ts-expect-error it is misspelled
  await fails("argument", "no option credentials", () => game.connect(url, { credentials: "" }));
  const stranger = await game.connect(url, { ...options, credential: "barley" });
  const refusal = await fails("closed", "refused", () => until(stranger, () => false));
  same([refusal.code, refusal.reason], ["refused", "wrong word"]);
  stranger.close();

  const first = await game.connect(url, { ...options, credential: "sésame" });
  await until(first, () => first.pawn);
  const client = await game.connect(url, { ...options, resume: first.token });
  let connections = 0;
  client.onConnect(() => connections++);
  await until(client, () => client.pawn);
  same([client.player, client.team, client.tickRate, client.connected, client.room, connections], [first.player, 3, 60, true, "", 1]);
  same(client.stats.frames > 0 && client.stats.bytesReceived > client.stats.frames && client.stats.rollbacks === 0, true);
  first.close();

  // The predicted spawns come before any input, since an input that a busy machine sent late would drop them.
  const steps = [
    fieldsArriveExactly, misuseThrows, tanglesThrow, aFailedInitLeavesNothing, callbacksTell, inputsArePredicted, panicsThrow, longRepliesAreWhole,
    theEndIsTold,
  ];
  for (const step of steps) {
    await step(client).catch((error) => Promise.reject(new Error(`${step.name}: ${error.stack}`)));
  }
  return "passed";
}

/**
 * Plays what writeReplays in rig_test.go made.
 * @param {Uint8Array} recording
 * @param {Uint8Array} film
 */
export async function checkReplays(recording, film) {
  /** @param {game.Client} client */
  const step = (client) => {
    client.update();
    return [client.entities().length, client.all(Position).value(0).X];
  };
  const client = await game.connect(recording);
  same(step(client), [2, 1]);
  client.setView(1);
  client.seek(20);
  same(step(client), [1, 20]);
  client.setSpeed(3);
  same(step(client), [1, 23]);
  client.setSpeed(0);
  client.advance(0.2);
  same(client.replayStatus(), { first: 1, last: 50, tick: 23, players: [1] });
  await fails("argument", "no tick or player is -1", () => client.seek(-1));
  await fails("argument", "player", () => client.setView(7));
  await fails("argument", "speed", () => client.setSpeed(-1));
  client.close();

  const viewer = await game.connect(film);
  same(step(viewer), [1, 1]);
  for (let tick = 0; tick < 60; tick++) viewer.update();
  same(step(viewer), [1, 50]);
  await fails("argument", "does not play a recording", () => viewer.seek(1));
  viewer.close();
  await fails("argument", "damaged", () => game.connect(film.slice(0, 20)));
  return "passed";
}
