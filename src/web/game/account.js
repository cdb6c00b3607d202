// The player's account: the secrets that this browser keeps, and the dialog of characters and password.

import { $, button, make } from "./dom.js";

const key = (name) => `secret:${name.toLowerCase()}`;

/** A guest's secret is made here and kept before it connects, so that no dropped connection can lose it. */
export function secretOf(name) {
  const random = crypto.getRandomValues(new Uint8Array(16));
  localStorage[key(name)] ??= Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return localStorage[key(name)];
}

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
    for (const name of names()) localStorage[key(name)] = link.hello.secret;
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
    if (link.account.kind !== "KIND_GUEST") for (const name of names()) localStorage.removeItem(key(name));
    leave({});
  };
}
