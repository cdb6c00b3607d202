// Finding a player, and what can be seen of it and done to it.

import { actionForm, query, switches } from "./api.js";
import { $, button, make, show } from "./dom.js";
import { stackTable } from "./stacks.js";

export let selectedPlayer = null;

addEventListener("acted", ({ detail: { action, player, name } }) => {
  if (player !== selectedPlayer) return;
  if (action === "rename") selectPlayer(name);
  if (action === "delete-account") {
    selectedPlayer = null;
    $("player").replaceChildren();
  }
});

export async function refreshPlayers() {
  const found = (await query("players", $("search").value)).map(({ name, is_online }) => ({ name, is_online }));
  const chip = ({ name, is_online }) =>
    Object.assign(
      button(name, () => selectPlayer(name)),
      { className: is_online ? "online" : "" },
    );
  show($("found"), found, () =>
    found.length ? found.map(chip) : [make("small", {}, "No character has such a name.")],
  );
  if (selectedPlayer === null) return;
  // It may have been deleted meanwhile, which is told once.
  const player = await query("player", selectedPlayer).catch((error) => {
    selectedPlayer = null;
    throw error;
  });
  if (player.name === selectedPlayer) show($("facts"), player, describe);
}

export function selectPlayer(player) {
  selectedPlayer = player;
  const form = (label, ...fields) =>
    actionForm(label, { action: label.toLowerCase().replace(" ", "-"), player }, ...fields);
  $("history").replaceChildren();
  $("player").replaceChildren(
    make("div", { id: "facts" }),
    make("div", { className: "row" }, form("Kick", "reason?"), form("Unmute"), form("Unban"), form("Follow")),
    form("Mute", "minutes#?"),
    form("Ban", "reason?", "minutes#?"),
    form("Teleport", "map", "x#", "z#"),
    form("Give", "item", "count#?"),
    form("Take", "item", "count#?"),
    form("Rename", "name"),
    make(
      "div",
      { className: "row" },
      ...switches("Staff", { action: "staff", player }),
      form("Reset password"),
      form("Delete account"),
    ),
  );
  return refreshPlayers();
}

function describe({ name, is_online, map, x, z, belongings, uid, deliveries, ...player }) {
  const states = [
    player.class,
    is_online ? "online" : "offline",
    `${map} ${x.toFixed(0)}, ${z.toFixed(0)}`,
    player.instance && `instance ${player.instance}`,
    `${belongings.experience} experience`,
    `${player.kind} account of ${player.characters.join(", ")}`,
    player.is_staff && "staff",
    player.muted_until_ms > Date.now() && "muted",
    player.banned_until_ms > Date.now() && `banned: ${player.ban_reason}`,
  ];
  const waiting = Object.entries(deliveries).map(([delivery, count]) => `${count} × ${delivery}`);
  return [
    make("p", {}, make("b", {}, make("bdi", {}, name)), " ", make("small", {}, states.filter(Boolean).join(" · "))),
    make("p", {}, make("small", {}, `uid ${uid}`)),
    waiting.length > 0 && make("p", {}, `Waiting deliveries: ${waiting.join(", ")}`),
    stackTable(belongings.stacks, $("history")),
  ];
}
