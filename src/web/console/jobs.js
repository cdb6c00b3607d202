// The stored jobs. The server lists those that are set aside first.

import { act, query } from "./api.js";
import { $, button, make, show } from "./dom.js";

export async function refreshJobs() {
  const text = $("job-search").value;
  const jobs = await query("jobs", text);
  // The answer to an earlier search may come after that to a later one.
  if (text !== $("job-search").value) return;
  show($("jobs"), jobs, () => (jobs.length ? jobs.map(describe) : [make("small", {}, "None.")]));
}

function describe({ kind, name, key, due_ms, value, failures, error, is_set_aside }) {
  const id = { kind, name, key };
  const title = `${name} ${key}`.trim();
  const states = [
    kind,
    is_set_aside ? "set aside" : `due ${new Date(due_ms).toLocaleString()}`,
    failures > 0 && `failures: ${failures}`,
  ];
  const isSchedule = kind === "cron" && key === "";
  const question = isSchedule ? `Skip the next run of ${title}?` : `Cancel ${title} without running it?`;
  const facts = make(
    "div",
    {},
    make("p", {}, make("bdi", {}, title), " ", make("small", {}, states.filter(Boolean).join(" · "))),
    error && make("p", { className: "error" }, error),
    value !== null && make("code", {}, JSON.stringify(value)),
  );
  return make(
    "article",
    { className: is_set_aside ? "set-aside" : "" },
    facts,
    button("Run now", () => act({ action: "run-job", ...id })),
    button(isSchedule ? "Skip" : "Cancel", () => confirm(question) && act({ action: "cancel-job", ...id })),
  );
}

$("job-search").oninput = refreshJobs;
