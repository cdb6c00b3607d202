// The dialog of the player's account: its characters and its password.

import { $, button, make } from "./dom.js";
import { forgetSecret, keepSecret } from "./secrets.js";

export function startAccount(client) {
  const names = () => [client.account, ...client.account.characters].map(({ name }) => name).filter(Boolean);
  const leave = (next) => {
    client.leave();
    sessionStorage.next = JSON.stringify(next);
    location.reload();
  };
  const report = ({ ok, detail }) => $("account-news").replaceChildren(ok ? "Done." : detail);
  const row = ({ name, level }) => {
    const remove = () => confirm(`Delete ${name} and all its items?`) && client.deleteCharacter(name).then(report);
    const choices = name === client.me?.name ? [] : [button("Play", () => leave({ name })), button("Delete", remove)];
    return make("li", {}, make("span", {}, make("bdi", {}, name), make("small", {}, `level ${level}`)), ...choices);
  };
  const draw = () => {
    const isGuest = client.account.kind === "guest";
    $("characters").replaceChildren(...client.account.characters.map(row));
    $("guest").hidden = !isGuest;
    $("old-password").parentElement.hidden = isGuest;
  };

  client.on("accountChanged", () => {
    for (const name of names()) keepSecret(client.account.world, name, client.secret);
    draw();
  });
  client.on("stateChanged", (state) => (state === "playing" ? draw() : $("account").close()));
  $("open-account").onclick = () => {
    $("account-news").replaceChildren();
    $("account").showModal();
  };
  $("close-account").onclick = () => $("account").close();
  $("new-character").onsubmit = (event) => {
    event.preventDefault();
    leave({ name: client.me.name, choice: { name: $("new-name").value.trim(), class: $("new-class").value } });
  };
  $("set-password").onsubmit = (event) => {
    event.preventDefault();
    client.setPassword($("old-password").value, $("new-password").value).then(report);
    event.target.reset();
  };
  // A guest's secret is all that it has, so that is kept.
  $("log-out").onclick = () => {
    if (client.account.kind !== "guest") for (const name of names()) forgetSecret(client.account.world, name);
    leave({});
  };
}
