// Logs in, and then runs the game. A tab remembers its character through a reload, and the browser its secret.

import { startAccount } from "./account.js";
import { CastBar } from "./casts.js";
import { startChat } from "./chat.js";
import { PlayerController } from "./controller.js";
import { $, make } from "./dom.js";
import { registerFactions } from "./factions.js";
import { UnitFrames } from "./frames.js";
import { Hotbar } from "./hotbar.js";
import { startInput } from "./input.js";
import { chosenLanguage, startLanguageChoice } from "./language.js";
import { MarchlandClient } from "./marchland/index.js";
import { onNotice } from "./notices.js";
import { Panels } from "./panels.js";
import { Scene } from "./scene.js";
import { secretsOf } from "./secrets.js";
import { registerSprites } from "./sprites.js";
import { startWindows } from "./windows.js";

// The game keeps secrets itself, for each world that this address serves.
const client = new MarchlandClient({ secretStore: new Map() });

/** With `choice`, it goes through the lobby to another character. `secrets` are tried in turn. */
async function play(login, secrets, choice) {
  const url = new URL("ws", location.href.replace(/^http/, "ws"));
  const options = { ...login, language: chosenLanguage(), secret: secrets[0], lobby: Boolean(choice) };
  let result = await client.join(url, options);
  if (result.reason === "name_taken" && secrets.length > 1) return play(login, secrets.slice(1), choice);
  if (result.ok && choice) result = await client.play(choice.name, { class: choice.class });
  if (result.ok) return;
  client.leave();
  $("problem").textContent = result.detail;
  if (result.reason === "no_invite") $("invite").parentElement.hidden = false;
}

/** Shows the login form, the game, or that the client is connecting. The game stays in view while it resumes. */
function showState(state) {
  const { classList } = document.body;
  classList.toggle("playing", Boolean(client.me));
  classList.toggle("connecting", state !== "playing" && state !== "disconnected");
  if (state === "disconnected") sessionStorage.removeItem("name");
  if (state === "playing" || state === "disconnected") $("status").textContent = "Connecting…";
  if (state === "playing" && client.me) {
    sessionStorage.name = client.me.name;
    $("password").value = "";
    $("problem").textContent = "";
  }
}

function startGame() {
  const controller = new PlayerController(client);
  const scene = new Scene(client, $("world"), $("minimap"));
  const panels = new Panels(client);
  const frames = new UnitFrames(client);
  const hotbar = new Hotbar(client, controller);
  const castBar = new CastBar(client);
  const keyDirection = startInput({ client, controller, scene, panels, hotbar });
  startWindows(client);
  startChat(client);
  startAccount(client);
  client.on("stateChanged", showState);
  client.on("disconnected", ({ detail }) => $("problem").replaceChildren(detail));
  onNotice(client, "goodbye", ({ detail }) => $("status").replaceChildren(`Connecting… (${detail})`));

  // For trying things in the browser's console.
  globalThis.client = client;
  client.on("stateChanged", () => Object.assign(globalThis, { link: client.link }));

  let lastMs = performance.now();
  requestAnimationFrame(function frame() {
    requestAnimationFrame(frame);
    const nowMs = performance.now();
    const elapsedS = (nowMs - lastMs) / 1000;
    lastMs = nowMs;
    client.update();
    if (!client.me) return;
    controller.update(keyDirection(), elapsedS, nowMs);
    scene.draw(hotbar.aiming, nowMs);
    panels.update();
    frames.update();
    hotbar.update();
    castBar.update();
  });
}

async function fetchWorld() {
  const response = await fetch(`world?${new URLSearchParams({ language: chosenLanguage() })}`);
  return response.json();
}

function listClasses({ classes }) {
  for (const list of [$("class"), $("new-class")]) {
    const selected = list.value;
    list.replaceChildren(
      ...classes.map(({ id, name }) => make("option", { value: id, selected: id === selected }, name)),
    );
  }
}

const world = await fetchWorld();
registerSprites(world.sprites);
registerFactions(world.factions);
document.title = world.name;
$("title").textContent = world.name;
listClasses(world);
startLanguageChoice(world.languages, async () => listClasses(await fetchWorld()));
if (!world.guests) $("password").placeholder = "";
startGame();
$("login").onsubmit = (event) => {
  event.preventDefault();
  const [name, password, signUp] = [$("name").value.trim(), $("password").value, event.submitter === $("sign-up")];
  const secrets = password || signUp ? [] : secretsOf(world.id, name);
  play({ name, class: $("class").value, invite: $("invite").value, password, signUp }, secrets);
};
const next = sessionStorage.next ? JSON.parse(sessionStorage.next) : { name: sessionStorage.name };
for (const key of ["next", "name"]) sessionStorage.removeItem(key);
if (next.name) play({ name: next.name }, secretsOf(world.id, next.name), next.choice);
