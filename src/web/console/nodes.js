// The nodes of a cluster. A single server has none, and the section stays hidden.

import { act, actionForm, query, table } from "./api.js";
import { $, button, show } from "./dom.js";

function row({ name, state, is_steward: isSteward, zones, connections }) {
  const [label, action] = state === "open" ? ["Drain", "drain"] : ["Undrain", "undrain"];
  return [
    isSteward ? `${name}, steward` : name,
    state,
    `${zones.length} zones`,
    connections === null ? "does not answer" : `${connections} connections`,
    button(label, () => act({ action, node: name })),
  ];
}

export async function refreshNodes() {
  const nodes = await query("nodes");
  $("cluster").hidden = nodes.length === 0;
  show($("nodes"), nodes, () => [table(nodes.map(row))]);
}

$("move-zone").append(actionForm("Move", { action: "move-zone" }, "zone", "node?"));
