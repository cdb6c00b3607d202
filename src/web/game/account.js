// The dialog of the player's account: its characters and its password.

import { $, button, make } from "./dom.js";
import { forgetSecret, keepSecret } from "./secrets.js";

export function startAccount(link) {
  const names = () => [link.account, ...(link.account.characters ?? [])].map(({ name }) => name).filter(Boolean);
  const leave = (next) => {
    link.close();
    sessionStorage.next = JSON.stringify(next);
    location.reload();
  };
  const row = ({ name, level }) => {
    const remove = () => confirm(`Delete ${name} and all its items?`) && link.send({ deleteCharacter: name });
    const choices = name === link.hello.name ? [] : [button("Play", () => leave({ name })), button("Delete", remove)];
    return make("li", {}, make("span", {}, make("bdi", {}, name), make("small", {}, `level ${level}`)), ...choices);
  };
  const draw = () => {
    const isGuest = link.account.kind === "KIND_GUEST";
    $("characters").replaceChildren(...(link.account.characters ?? []).map(row));
    $("guest").hidden = !isGuest;
    $("old-password").parentElement.hidden = isGuest;
  };

  link.on("account", () => {
    for (const name of names()) keepSecret(link.account.world, name, link.hello.secret);
    draw();
  });
  link.on("accepted", draw);
  link.on("done", (action) => action === "ACTION_ACCOUNT" && $("account-news").replaceChildren("Done."));
  link.on("refused", ({ action, detail }) => action === "ACTION_ACCOUNT" && $("account-news").replaceChildren(detail));
  link.on("closed", () => $("account").close());
  $("open-account").onclick = () => {
    $("account-news").replaceChildren();
    $("account").showModal();
  };
  $("close-account").onclick = () => $("account").close();
  $("new-character").onsubmit = (event) => {
    event.preventDefault();
    leave({ name: link.hello.name, choice: { name: $("new-name").value.trim(), class: $("new-class").value } });
  };
  $("set-password").onsubmit = (event) => {
    event.preventDefault();
    link.send({ setPassword: { old: $("old-password").value, new: $("new-password").value } });
    event.target.reset();
  };
  // A guest's secret is all that it has, so that is kept.
  $("log-out").onclick = () => {
    if (link.account.kind !== "KIND_GUEST") for (const name of names()) forgetSecret(link.account.world, name);
    leave({});
  };
}
