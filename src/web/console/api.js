// The admin API, and the forms and tables that the console is made of.

import { $, make } from "./dom.js";

export function report(text, isFailure = false) {
  Object.assign($("outcome"), { textContent: text, className: isFailure ? "failed" : "" });
}

export async function call(route, options = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, { headers, ...options });
  if (response.status === 401) document.body.className = "";
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function look(topic, q = "") {
  return (await call(`${topic}?${new URLSearchParams({ q })}`)).json();
}

export async function act(request) {
  const isTaken = request.action === "set-spawn" && (await look("spawns")).some(({ id }) => id === request.id);
  if (isTaken && !confirm(`Replace the spawn ${request.id}?`)) return;
  const { result } = await (await call("actions", { method: "POST", body: JSON.stringify(request) })).json();
  if (request.action === "create-token") $("secret").textContent = `${request.name}, shown only this once: ${result}`;
  report(request.action === "backup" ? `Wrote ${result}.` : `Done: ${request.action}.`);
  dispatchEvent(new Event("acted"));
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

export function table(rows) {
  return make("table", {}, ...rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)))));
}

export const time = (ms) => new Date(ms).toLocaleTimeString();
