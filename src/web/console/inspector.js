// The entity inspector: finds live players, NPCs and objects, and shows their state and script data.

import { query, table } from "./api.js";
import { $, make, show } from "./dom.js";

/** The ids of the entities whose details are open, so that they stay open through a refresh. */
const expanded = new Set();

const listValues = (values) =>
  Object.entries(values ?? {})
    .map(([name, value]) => `${name} ${Number(value.toFixed(2))}`)
    .join(", ");

function describeTimer({ name, due_ms: dueMs, value }) {
  const text = `due at ${new Date(dueMs).toLocaleString()}`;
  return [`timer ${name}`, value === null ? text : `${text}, with ${JSON.stringify(value)}`];
}

function describe(entity, isOnlyMatch) {
  const { id, kind, name, template, zone, x, z } = entity;
  const rows = [
    ["position", `${x.toFixed(1)}, ${z.toFixed(1)} in zone ${zone}`],
    ["level", kind !== "object" && `${entity.level}`],
    ["faction", entity.faction],
    ["resources", listValues(entity.resources)],
    ["stats", listValues(entity.stats)],
    ["abilities", entity.abilities.join(", ")],
    ["effects", entity.effects.map((effect) => `${effect.id} ×${effect.stacks}`).join(", ")],
    ...Object.entries(entity.data).map(([key, value]) => [`data ${key}`, JSON.stringify(value)]),
    ...entity.timers.map(describeTimer),
  ];
  const ontoggle = ({ target }) => (target.open ? expanded.add(id) : expanded.delete(id));
  return make(
    "details",
    { open: isOnlyMatch || expanded.has(id), ontoggle },
    make("summary", {}, make("bdi", {}, name), " ", make("small", {}, `${kind} · ${template} · ${id}`)),
    table(rows.filter(([, value]) => value)),
  );
}

export async function refreshInspector() {
  const search = () => $("entity-search").value.trim();
  const text = search();
  const entities = text ? await query("entities", text) : [];
  // The answer to an earlier search may come after that to a later one.
  if (text !== search()) return;
  const hint = text ? "Nothing in an awake zone matches." : "Search for a player, an NPC or an object.";
  show($("entities"), [entities, hint], () =>
    entities.length ? entities.map((entity) => describe(entity, entities.length === 1)) : [make("small", {}, hint)],
  );
}
