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
import { Link } from "./link.js";
import { Panels } from "./panels.js";
import { Scene } from "./scene.js";
import { secretsOf } from "./secrets.js";
import { registerSprites } from "./sprites.js";
import { startWindows } from "./windows.js";

/** After a longer pause, as in a hidden tab, the player does not leap. */
const MAX_FRAME_MS = 250;

/** With `choice`, it goes through the lobby to another character. `secrets` are tried in turn. */
function play(hello, secrets, choice) {
  const url = new URL("ws", location.href.replace(/^http/, "ws"));
  const link = new Link(url, { ...hello, language: chosenLanguage(), secret: secrets[0], lobby: Boolean(choice) });
  const controller = new PlayerController(link);
  const scene = new Scene(link, $("world"), $("minimap"));
  const panels = new Panels(link);
  const frames = new UnitFrames(link);
  const hotbar = new Hotbar(link, controller);
  const castBar = new CastBar(link);
  const keyDirection = startInput({ link, controller, scene, panels, hotbar });
  startWindows(link);
  startChat(link);
  startAccount(link);
  link.on("account", () => {
    if (choice) link.send({ play: choice });
    choice = null;
  });
  // For trying things in the browser's console.
  globalThis.link = link;

  let isOver = false;
  let triesNextSecret = false;
  link.on("goodbye", ({ detail }) => {
    $("problem").textContent = detail;
    $("status").textContent = `Connecting… (${detail})`;
  });
  link.on("loginRefused", ({ reason, detail }) => {
    triesNextSecret = reason === "REASON_NAME_TAKEN" && !link.account.kind && secrets.length > 1;
    if (!triesNextSecret) $("problem").textContent = detail;
    if (reason === "REASON_NO_INVITE") $("invite").parentElement.hidden = false;
    link.close();
  });
  link.on("entered", () => {
    sessionStorage.name = link.hello.name;
    $("password").value = "";
    $("status").textContent = "Connecting…";
    document.body.className = "playing";
  });
  link.on("closed", (isRetrying) => {
    isOver = !isRetrying;
    document.body.className = isRetrying ? "connecting" : "";
    if (isOver) sessionStorage.removeItem("name");
    if (triesNextSecret) play(hello, secrets.slice(1), choice);
  });
  document.body.className = "connecting";

  let lastMs = performance.now();
  requestAnimationFrame(function frame() {
    const nowMs = performance.now();
    const elapsedMs = Math.max(1, Math.min(MAX_FRAME_MS, nowMs - lastMs));
    lastMs = nowMs;
    if (!isOver) requestAnimationFrame(frame);
    if (!link.me) return;
    controller.update(keyDirection(), scene.terrain, elapsedMs / 1000, nowMs);
    scene.draw(controller.predicted, hotbar.aiming, elapsedMs, nowMs);
    panels.update();
    frames.update();
    hotbar.update();
    castBar.update(nowMs);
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
$("login").onsubmit = (event) => {
  event.preventDefault();
  const [name, password, signUp] = [$("name").value.trim(), $("password").value, event.submitter === $("sign-up")];
  const secrets = password || signUp ? [] : secretsOf(world.id, name);
  play({ name, class: $("class").value, invite: $("invite").value, password, signUp }, secrets);
};
const next = sessionStorage.next ? JSON.parse(sessionStorage.next) : { name: sessionStorage.name };
for (const key of ["next", "name"]) sessionStorage.removeItem(key);
if (next.name) play({ name: next.name }, secretsOf(world.id, next.name), next.choice);
