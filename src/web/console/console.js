// Logs in, and keeps the page up to date. The token is kept only for as long as the tab is open.

import { act, actionForm, call, query, report, table, time } from "./api.js";
import { refreshContainers } from "./containers.js";
import { $, button, make, show } from "./dom.js";
import { refreshGate } from "./gate.js";
import { refreshInspector } from "./inspector.js";
import { refreshInstances, refreshSelectedInstance } from "./instances.js";
import { refreshJobs } from "./jobs.js";
import { refreshNodes } from "./nodes.js";
import { refreshPlayers, selectedPlayer } from "./players.js";
import { drawCharts, drawMap } from "./plots.js";
import { refreshRecords } from "./records.js";
import { refreshScriptErrors } from "./script-errors.js";
import { refreshWebhooks } from "./webhooks.js";

const MAP_EVERY_MS = 500;
const LISTS_EVERY_MS = 2000;
/** Longer, because the server reads every job to list them, and every instance to search them. */
const SHARED_STATE_EVERY_MS = 10_000;
let before = null;

async function refreshPlots() {
  const now = await query("overview");
  document.body.className = "open";
  $("title").textContent = now.name;
  show($("maps"), now.maps, (maps) => maps.map(({ id }) => make("option", { value: id }, id)));
  drawMap(now, $("maps").value, selectedPlayer);
  if (before) drawCharts(now, before);
  before = now;
}

async function refreshLists() {
  const [chat, spawns, tokens] = await Promise.all([
    query("chat", $("chat-search").value),
    query("spawns"),
    query("tokens"),
    refreshPlayers(),
    refreshGate(),
    refreshNodes(),
    refreshScriptErrors(),
    refreshInspector(),
  ]);
  const line = ({ at_ms, channel, from, to, text }) => [
    `${time(at_ms)} ${channel}`,
    to ? `${from} to ${to}` : from,
    text,
  ];
  show($("chat"), chat, () => [chat.length ? table(chat.toReversed().map(line)) : make("small", {}, "Nothing.")]);
  const spawn = ({ id, npc, count, map, at }) => [
    id,
    `${count} × ${npc}`,
    `${map} ${at.join(", ")}`,
    button("Remove", () => confirm(`Remove the spawn ${id}?`) && act({ action: "remove-spawn", id })),
  ];
  show($("spawns"), spawns, () => [table(spawns.map(spawn))]);
  const revoke = (name) => () => confirm(`Revoke the token ${name}?`) && act({ action: "revoke-token", name });
  show($("tokens"), tokens, () => [table(tokens.map((name) => [name, button("Revoke", revoke(name))]))]);
}

const refreshSharedState = () =>
  Promise.all([refreshRecords(), refreshContainers(), refreshJobs(), refreshWebhooks(), refreshInstances()]);

async function repeat(refresh, everyMs) {
  try {
    if (document.body.className === "open" && !document.hidden) await refresh();
    $("connection-error").textContent = "";
  } catch (error) {
    $("connection-error").textContent = `Not live: ${error.message}`;
  } finally {
    setTimeout(repeat, everyMs, refresh, everyMs);
  }
}

async function open() {
  await refreshPlots();
  report("");
  await Promise.all([refreshLists(), refreshSharedState()]);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason.message, true);
});
addEventListener("acted", refreshLists);
addEventListener("acted", refreshSharedState);
$("search").oninput = refreshPlayers;
$("entity-search").oninput = refreshInspector;
$("chat-search").oninput = refreshLists;
$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value.trim();
  open();
};
$("export").onclick = async () => {
  const href = URL.createObjectURL(await (await call("spawns.toml")).blob());
  make("a", { href, download: "spawns.toml" }).click();
};
$("announce").append(actionForm("Announce", { action: "announce" }, "text"));
$("spawn-actions").append(actionForm("Add", { action: "set-spawn" }, "id", "npc", "map", "x#", "z#", "count#?"));
$("spawn-actions").append(actionForm("Reset to the files", { action: "reset-spawn" }, "id"));
$("maintenance").append(
  actionForm("Create token", { action: "create-token" }, "name"),
  actionForm("Create call token", { action: "create-call-token" }, "name"),
  actionForm("Back up now", { action: "backup" }),
);
repeat(refreshPlots, MAP_EVERY_MS);
repeat(refreshSelectedInstance, MAP_EVERY_MS);
repeat(refreshLists, LISTS_EVERY_MS);
repeat(refreshSharedState, SHARED_STATE_EVERY_MS);
if (sessionStorage.token) open();
