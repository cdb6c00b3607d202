// Where the world's webhooks go. The server tells only the origin of each URL.

import { act, actionForm, query, table } from "./api.js";
import { $, button, make, show } from "./dom.js";

function row({ name, origin, has_messages }) {
  const question = `Remove the URL and the secret of the webhook ${name}?`;
  return [
    name,
    origin ?? "no URL",
    has_messages && "messages are waiting",
    origin && button("Remove", () => confirm(question) && act({ action: "remove-webhook", name })),
  ];
}

export async function refreshWebhooks() {
  const webhooks = await query("webhooks");
  show($("webhooks"), webhooks, () => [webhooks.length ? table(webhooks.map(row)) : make("small", {}, "None.")]);
}

$("webhook-actions").append(actionForm("Set webhook", { action: "set-webhook" }, "name", "url"));
