// The open instances, and the players, data and entities of the one that is selected.

import { act, actionForm, query, table } from "./api.js";
import { $, button, make, show } from "./dom.js";
import { Pager } from "./pager.js";
import { selectedPlayer, selectPlayer } from "./players.js";
import { drawEntities } from "./plots.js";

/** The status with which the server answers for an instance that is not open. */
const BAD_REQUEST = 400;

const pager = new Pager(refreshInstances);
let selectedId = null;

const wantedPage = () => ({ q: $("instance-search").value, ...pager.parameters });
const titleOf = ({ map, key }) => `${map} ${key}`;

export async function refreshInstances() {
  const page = wantedPage();
  const { entries, next } = await query("instances", page.q, page);
  // The answer to an earlier search may come after that to a later one.
  if (JSON.stringify(page) !== JSON.stringify(wantedPage())) return;
  show($("instances"), entries, () => [entries.length ? table(entries.map(row)) : make("small", {}, "None.")]);
  show($("instance-pages"), [page, next], () => [pager.buttonsWithNext(next)]);
}

function row(instance) {
  const { map, key, players, node } = instance;
  const playerCount = players.length === 1 ? "1 player" : `${players.length} players`;
  return [map, key, playerCount, node, button("Inspect", () => select(instance))];
}

function select(instance) {
  const { id, map, key } = instance;
  selectedId = id;
  const question = `Close the instance ${titleOf(instance)}? Its players go to the exit, and its data, objects and piles are deleted.`;
  const close = button("Close instance", () => confirm(question) && act({ action: "close-instance", map, key }));
  $("instance").replaceChildren(
    make("div", { id: "instance-facts" }),
    make("div", { id: "instance-players", className: "row" }),
    make("div", { id: "instance-data", className: "scroll" }),
    make("canvas", { id: "instance-plot", role: "img", ariaLabel: "Positions of the entities" }),
    make("small", {}, "Players are white, NPCs and objects orange, and the dead grey. Only awake zones are shown."),
    actionForm("Send player", { action: "send-to-instance", map, key }, "player", "x#?", "z#?"),
    make("div", { className: "row" }, close),
  );
  return refreshSelectedInstance();
}

/** Returns null if the instance has closed. */
async function readInstance(id) {
  try {
    return await query("instance", id);
  } catch (error) {
    if (error.status === BAD_REQUEST) return null;
    throw error;
  }
}

export async function refreshSelectedInstance() {
  const id = selectedId;
  if (id === null) return;
  const instance = await readInstance(id);
  if (id !== selectedId) return;
  if (instance) return showInstance(instance);
  selectedId = null;
  $("instance").replaceChildren(make("small", {}, `Instance ${id} has closed.`));
  await refreshInstances();
}

function showInstance({ entities, players, data, ...facts }) {
  show($("instance-facts"), facts, describe);
  // A player who is crossing a border can be listed by two zones.
  const names = [...new Set(players)].sort();
  show($("instance-players"), names, () =>
    names.length ? names.map((name) => button(name, () => selectPlayer(name))) : [make("small", {}, "No players.")],
  );
  const rows = Object.entries(data).map(([name, value]) => [name, JSON.stringify(value)]);
  show($("instance-data"), rows, () => [rows.length ? table(rows) : make("small", {}, "No data.")]);
  drawEntities($("instance-plot"), entities, selectedPlayer);
}

function describe(instance) {
  const { id, opened_ms, persistent, node, awake_zones, spawn_groups } = instance;
  const states = [
    `id ${id}`,
    `opened ${new Date(opened_ms).toLocaleString()}`,
    persistent && "persistent",
    node && `on node ${node}`,
    `awake zones: ${awake_zones}`,
  ];
  const title = make("b", {}, make("bdi", {}, titleOf(instance)));
  return [
    make("p", {}, title, " ", make("small", {}, states.filter(Boolean).join(" · "))),
    spawn_groups.length > 0 && make("p", {}, `Spawn groups: ${spawn_groups.join(", ")}`),
  ];
}

$("instance-search").oninput = () => pager.turnToFirst();
