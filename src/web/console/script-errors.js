// The latest failures of the world's scripts, each with its stack.

import { query, time } from "./api.js";
import { $, make, show } from "./dom.js";

function describe({ at_ms, count, zone, entity, file, line, message, stack }) {
  const context = [time(at_ms), count > 1 && `${count} times`, entity, `zone ${zone}`];
  return make(
    "article",
    {},
    make("p", {}, make("b", {}, `${file}:${line}`), ` ${message}`),
    make("small", {}, context.filter(Boolean).join(" · ")),
    make("pre", {}, stack.map(([file, line]) => `at ${file}:${line}`).join("\n")),
  );
}

export async function refreshScriptErrors() {
  const errors = await query("script-errors");
  show($("script-errors"), errors, () => (errors.length ? errors.map(describe) : [make("small", {}, "None.")]));
}
