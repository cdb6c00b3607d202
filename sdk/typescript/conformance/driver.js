// The conformance driver: one client, which a scenario calls over a socket. sdk/README.md describes the protocol.

import { connect } from "node:net";
import { createInterface } from "node:readline";
import { rootCertificates, setDefaultCACertificates } from "node:tls";
import { MarchlandClient } from "../src/index.js";

const FRAME_MS = 1000 / 60;

const client = new MarchlandClient({ secretStore: new Map() });
const objectNumbers = new Map();
const events = [];
let frames = [];
let direction = [0, 0, 0];

const toCamelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const toVector = ([x, y, z]) => ({ x, y, z });
const toList = ({ x, y, z }) => [x, y, z];
const namesById = (record) => Object.fromEntries(Object.entries(record).map(([id, { name }]) => [id, name]));
const flatten = (widgets) => widgets.flatMap((widget) => (widget.list ? flatten(widget.list.widgets) : [widget]));

/** What follows each event's name in the view. */
const EVENTS = {
  state_changed: (state) => [state],
  disconnected: ({ reason }) => [reason],
  refused: ({ reason }) => [reason],
  entity_entered: ({ name }) => [name],
  entity_left: ({ name }) => [name],
  entity_hit: ({ name }, { amount }) => [name, amount],
  property_changed: ({ name }, property, value) => [name, property, value],
  chat_received: ({ channel, from, text }) => [channel, from, text],
  custom_received: (name, value) => [name, value],
  window_changed: ({ name }) => [name],
  window_closed: (name) => [name],
  invited: (name) => [name],
  corrected: (distanceM) => [distanceM],
  bag_changed: () => [],
  trade_completed: () => [],
  teleported: () => [],
};

/** The calls that are not simply a method of the client. */
const CALLS = {
  join(url, options) {
    const login = Object.fromEntries(Object.entries(options).map(([name, value]) => [toCamelCase(name), value]));
    if (!url.startsWith("wss:")) return client.join(url, login);
    // Node's WebSocket takes no certificate, so this does what docs/typescript.md tells a program to do.
    const { certificate, ...rest } = login;
    setDefaultCACertificates(certificate ? [certificate] : rootCertificates);
    return client.join(url, rest);
  },
  go_to: (position) => client.goTo(toVector(position)),
  leave() {
    client.leave();
    return { ok: true };
  },
  hold(held) {
    direction = held;
    return { ok: true };
  },
  record() {
    const recorded = frames;
    frames = [];
    return { frames: recorded };
  },
  view: () => ({ view: describeView() }),
};

function describeEntity(entity) {
  const { id, name, template, position, serverPosition, zone, vitals, properties } = entity;
  return {
    id,
    object: objectNumbers.get(entity),
    name,
    template,
    position: toList(position),
    server_position: toList(serverPosition),
    zone: [zone.column, zone.row],
    resources: vitals.resources,
    is_dead: vitals.isDead,
    properties,
    cast_left_ms: entity.castLeftMs(),
    effects_left_ms: Object.fromEntries(vitals.effects.map((effect) => [effect, entity.effectLeftMs(effect)])),
  };
}

function describeWindow({ title, widgets }) {
  const leaves = flatten(widgets);
  return {
    title,
    texts: leaves.filter(({ text }) => text !== null).map(({ text }) => text),
    actions: leaves.filter(({ button }) => button).map(({ button }) => button.action),
  };
}

function describeView() {
  const { account, bag, sheet, party, trade, dialogue, windows, catalog } = client;
  const cooldowns = sheet.abilities.map(({ cooldownGroup }) => [cooldownGroup, client.cooldownLeftMs(cooldownGroup)]);
  return {
    state: client.state,
    secret: client.secret,
    me: client.me?.id ?? 0,
    characters: account.characters.map(({ name }) => name),
    entities: [...client.entities.values()].map(describeEntity),
    bag: bag.stacks.map(({ id, item, count }) => ({ id, item, count })),
    abilities: sheet.abilities.map(({ id }) => id),
    cooldowns_left_ms: Object.fromEntries(cooldowns.filter(([, leftMs]) => leftMs > 0)),
    party: party.members,
    trade: {
      with: trade.with,
      theirs: trade.theirs?.stacks.map(({ item, count }) => ({ item, count })) ?? null,
      requests: trade.suitors,
    },
    dialogue: { text: dialogue.text, choices: dialogue.choices.map(({ id }) => id) },
    windows: Object.fromEntries([...windows].map(([name, window]) => [name, describeWindow(window)])),
    catalog: {
      items: namesById(catalog.items),
      abilities: namesById(catalog.abilities),
      effects: namesById(catalog.effects),
    },
    events,
  };
}

let lastFrameMs = performance.now();
function runFrame() {
  const ms = performance.now();
  client.update();
  client.move(toVector(direction), (ms - lastFrameMs) / 1000);
  lastFrameMs = ms;
  const players = [...client.entities.values()].filter(({ isPlayer }) => isPlayer);
  const positions = Object.fromEntries(players.map(({ name, position }) => [name, [position.x, position.z]]));
  frames.push({ ms, direction, positions });
}

for (const [name, describe] of Object.entries(EVENTS)) {
  client.on(toCamelCase(name), (...values) => events.push([name, ...describe(...values)]));
}
client.on("entityEntered", (entity) => objectNumbers.set(entity, objectNumbers.size + 1));

const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2]), noDelay: true });
const frameTimer = setInterval(runFrame, FRAME_MS);
// Lines that overlap must not wait for each other, so this is a listener and not a loop.
createInterface({ input: socket }).on("line", async (line) => {
  const { id, call, args } = JSON.parse(line);
  const answer = await (CALLS[call] ? CALLS[call](...args) : client[toCamelCase(call)](...args));
  if (socket.writable) socket.write(`${JSON.stringify({ id, ...answer })}\n`);
});
socket.on("close", () => {
  clearInterval(frameTimer);
  client.leave();
});
