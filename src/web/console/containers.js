// The containers that hold something, and the stacks in the one that is selected.

import { query } from "./api.js";
import { $, button, make, show } from "./dom.js";
import { Pager } from "./pager.js";
import { stackTable } from "./stacks.js";

const pager = new Pager(refreshPage);
let selectedKey = null;

export const refreshContainers = () => Promise.all([refreshPage(), refreshSelected()]);

const wantedPage = () => ({ q: $("container-search").value, ...pager.parameters });

async function refreshPage() {
  const page = wantedPage();
  const keys = await query("containers", page.q, page);
  // The answer to an earlier search may come after that to a later one.
  if (JSON.stringify(page) !== JSON.stringify(wantedPage())) return;
  show($("containers"), keys, () =>
    keys.length ? keys.map((key) => button(key, () => select(key))) : [make("small", {}, "None holds anything.")],
  );
  show($("container-pages"), [page, keys], () => [pager.buttons(keys)]);
}

function select(key) {
  selectedKey = key;
  $("container-history").replaceChildren();
  return refreshSelected();
}

async function refreshSelected() {
  const key = selectedKey;
  if (key === null) return;
  const stacks = await query("container", key);
  if (key !== selectedKey) return;
  show($("container"), [key, stacks], () => [
    make("p", {}, make("b", {}, key)),
    stacks.length ? stackTable(stacks, $("container-history")) : make("small", {}, "Empty."),
  ]);
}

$("container-search").oninput = () => pager.turnToFirst();
