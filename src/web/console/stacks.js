// The stacks of a player or a container, and their histories in the ledger.

import { query, table, time } from "./api.js";
import { button, make } from "./dom.js";

/** A table of stacks, whose buttons show a history in `historyPanel`. */
export function stackTable(stacks, historyPanel) {
  const row = ({ stack, item, count, worn, data }) => [
    `${count} ×`,
    make("div", {}, item, data && make("code", {}, data)),
    worn,
    button("History", () => showHistory(stack, historyPanel)),
  ];
  return make("div", { className: "scroll" }, table(stacks.map(row)));
}

function describeHolder(end) {
  if (!end) return "nowhere";
  return end.container ? `the container ${end.container}` : (end.holder ?? "the ground");
}

async function showHistory(stack, panel) {
  const row = ({ at_ms, verb, count, item, from, to }) => [
    time(at_ms),
    `${verb} ${count} ${item}`,
    `${describeHolder(from)} → ${describeHolder(to)}`,
  ];
  const lines = await query("history", stack);
  panel.replaceChildren(lines.length ? table(lines.map(row)) : "The ledger no longer has its lines.");
}
