// The admin API, and the forms and tables that the console is made of.

import { $, button, make } from "./dom.js";

export function report(text, isFailure = false) {
  Object.assign($("outcome"), { textContent: text, className: isFailure ? "failed" : "" });
}

export async function call(route, options = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, { headers, ...options });
  if (response.status === 401) document.body.className = "";
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), { status: response.status });
  return response;
}

export async function query(topic, q = "", parameters = {}) {
  return (await call(`${topic}?${new URLSearchParams({ q, ...parameters })}`)).json();
}

function showSecret(subject, secret) {
  const hide = button("Hide", () => $("secret").replaceChildren());
  $("secret").replaceChildren(hide, ` ${subject}, shown only this once: ${secret}`);
}

/** The actions that are asked about first, because they cannot be undone. */
const IRREVERSIBLE = new Set(["delete-account", "reset-password", "restart"]);

export async function act(request) {
  const subject = request.name ?? request.player;
  if (IRREVERSIBLE.has(request.action) && !confirm(`Really ${request.action} ${subject ?? "the server"}?`)) return;
  const isTaken = request.action === "set-spawn" && (await query("spawns")).some(({ id }) => id === request.id);
  if (isTaken && !confirm(`Replace the spawn ${request.id}?`)) return;
  const { result } = await (await call("actions", { method: "POST", body: JSON.stringify(request) })).json();
  if (result && request.action !== "backup") showSecret(subject, result);
  report(request.action === "backup" ? `Wrote ${result}.` : `Done: ${request.action}.`);
  dispatchEvent(new CustomEvent("acted", { detail: request }));
}

/** A row of fields that asks for one action. A name that ends in `?` is optional, and in `#` a number. */
export function actionForm(label, request, ...fields) {
  const input = (field) => {
    const name = field.replace(/[#?]/g, "");
    const type = field.includes("#") ? "number" : "text";
    return make("input", {
      name,
      type,
      step: "any",
      placeholder: name,
      ariaLabel: name,
      required: !field.includes("?"),
    });
  };
  const inputs = fields.map(input);
  const onsubmit = (event) => {
    event.preventDefault();
    const given = inputs.filter(({ value }) => value !== "");
    const values = given.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]);
    return act({ ...request, ...Object.fromEntries(values) }).then(() => event.target.reset());
  };
  return make("form", { className: "row", onsubmit }, ...inputs, make("button", {}, label));
}

/** A form that turns something on, and one that turns it off. */
export function switches(label, request, ...fields) {
  return [
    actionForm(`${label} on`, { ...request, on: true }, ...fields),
    actionForm(`${label} off`, { ...request, on: false }),
  ];
}

export function table(rows) {
  return make("table", {}, ...rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)))));
}

export const time = (ms) => new Date(ms).toLocaleTimeString();
