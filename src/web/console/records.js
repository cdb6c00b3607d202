// The world's tables: pages of their records, and a form that writes a record.

import { act, query, table } from "./api.js";
import { $, button, make, show } from "./dom.js";
import { Pager } from "./pager.js";

const MAX_PREVIEW_LENGTH = 200;

const pager = new Pager(refreshPage);
/** The record that the form was last filled from, as it was then. */
let original = null;

export async function refreshRecords() {
  const tables = await query("tables");
  const selected = $("tables").value;
  const ids = tables.map(({ id }) => id);
  show($("tables"), ids, () => ids.map((id) => make("option", { value: id, selected: id === selected }, id)));
  const current = tables.find(({ id }) => id === $("tables").value);
  $("table-facts").textContent = current ? describeTable(current) : "The world has no tables.";
  $("record").hidden = !current?.is_declared;
  await refreshPage();
}

function describeTable({ is_declared, indexes }) {
  if (!is_declared) return "The world no longer declares this table, so its records can only be deleted.";
  const describe = ({ name, fields, is_built }) => `${name} (${fields.join(", ")})${is_built ? "" : ", being built"}`;
  return indexes.length ? `Indexes: ${indexes.map(describe).join(" · ")}` : "No indexes.";
}

const wantedPage = () => ({ table: $("tables").value, q: $("record-search").value, ...pager.parameters });

async function refreshPage() {
  const page = wantedPage();
  const records = page.table ? await query("records", page.q, page) : null;
  // The answer to an earlier search may come after that to a later one.
  if (JSON.stringify(page) !== JSON.stringify(wantedPage())) return;
  const row = (record) => recordRow(page.table, record);
  show($("records"), records && [page, records], () => [
    records.length ? table(records.map(row)) : make("small", {}, "No records."),
  ]);
  const keys = records?.map(({ key }) => key) ?? [];
  show($("record-pages"), [page, keys], () => [pager.buttons(keys)]);
}

function recordRow(tableId, { key, value }) {
  const json = JSON.stringify(value);
  const request = { action: "delete-record", table: tableId, key };
  return [
    key,
    make("code", {}, json.length > MAX_PREVIEW_LENGTH ? `${json.slice(0, MAX_PREVIEW_LENGTH)}…` : json),
    button("Edit", () => edit(tableId, key)),
    button("Delete", () => confirm(`Delete the record ${key} of ${tableId}?`) && act(request)),
  ];
}

/** Returns undefined if there is no such record. A key sorts before all others that begin with it. */
async function readValue(tableId, key) {
  const [first] = await query("records", key, { table: tableId });
  return first?.key === key ? first.value : undefined;
}

async function edit(tableId, key) {
  const value = await readValue(tableId, key);
  if (value === undefined) throw new Error(`The record ${key} has been deleted.`);
  original = { key, json: JSON.stringify(value) };
  $("record-key").value = key;
  $("record-value").value = JSON.stringify(value, null, 2);
  $("record-value").focus();
}

function parseValue(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`The value must be JSON, with any text in double quotes: ${error.message}`);
  }
}

async function save() {
  const tableId = $("tables").value;
  const key = $("record-key").value;
  const value = parseValue($("record-value").value);
  // Scripts go on writing while an operator types.
  const stored = JSON.stringify(await readValue(tableId, key));
  const expected = original?.key === key ? original.json : undefined;
  if (stored !== expected && !confirm(`The record ${key} is now ${stored ?? "deleted"}. Save over that?`)) return;
  await act({ action: "set-record", table: tableId, key, value });
  clearForm();
}

function clearForm() {
  original = null;
  $("record").reset();
}

$("tables").onchange = async () => {
  clearForm();
  await pager.turnToFirst();
  await refreshRecords();
};
$("record-search").oninput = () => pager.turnToFirst();
$("record").onsubmit = (event) => {
  event.preventDefault();
  save();
};
