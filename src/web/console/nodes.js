// The nodes of a cluster. A single server has none, and the section stays hidden.

import { act, actionForm, query, table } from "./api.js";
import { $, button, make, show } from "./dom.js";

/** How many zones a node has, and which of them an operator or the load has moved there. */
function describeZones({ zones, moved_here: moved, balanced_here: balanced }) {
  return make(
    "div",
    {},
    `${zones.length} zones`,
    moved.length > 0 && make("p", {}, make("small", {}, `moved here by an operator: ${moved.join(" · ")}`)),
    balanced.length > 0 && make("p", {}, make("small", {}, `moved here by load: ${balanced.join(" · ")}`)),
  );
}

function row(node) {
  const { name, state, is_steward: isSteward, connections } = node;
  const [label, action] = state === "open" ? ["Drain", "drain"] : ["Undrain", "undrain"];
  return [
    isSteward ? `${name}, steward` : name,
    state,
    describeZones(node),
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
