// Logs in, and then runs the game. A tab remembers its character through a reload, and the browser its secret.

import { startChat } from "./chat.js";
import { $, make } from "./dom.js";
import { offerSprites } from "./figures.js";
import { startInput } from "./input.js";
import { Link } from "./link.js";
import { Panels } from "./panels.js";
import { Pilot } from "./pilot.js";
import { Scene } from "./scene.js";

/** After a longer pause, as in a hidden tab, the player does not leap. */
const MAX_FRAME_MS = 250;

function secretOf(name) {
  const key = `secret:${name.toLowerCase()}`;
  const random = crypto.getRandomValues(new Uint8Array(16));
  localStorage[key] ??= Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return localStorage[key];
}

function play(name, chosenClass) {
  const url = new URL("ws", location.href.replace(/^http/, "ws"));
  const link = new Link(url, { name, secret: secretOf(name), class: chosenClass });
  const [pilot, scene] = [new Pilot(link), new Scene(link, $("world"), $("minimap"))];
  const panels = new Panels(link, pilot);
  const course = startInput({ link, pilot, scene, panels });
  startChat(link);
  // For trying things in the browser's console.
  globalThis.link = link;

  let isOver = false;
  const explain = ({ detail }) => Object.assign($("problem"), { textContent: detail });
  link.on("loginRefused", explain).on("goodbye", explain);
  link.on("entered", () => {
    sessionStorage.name = name;
    document.body.className = "playing";
  });
  link.on("closed", (isRetrying) => {
    isOver = !isRetrying;
    document.body.className = isRetrying ? "connecting" : "";
    if (isOver) sessionStorage.removeItem("name");
  });
  document.body.className = "connecting";

  let lastMs = performance.now();
  requestAnimationFrame(function frame() {
    const nowMs = performance.now();
    const elapsedMs = Math.max(1, Math.min(MAX_FRAME_MS, nowMs - lastMs));
    lastMs = nowMs;
    if (!isOver) requestAnimationFrame(frame);
    if (!link.me) return;
    pilot.update(course(), scene.terrain, elapsedMs / 1000, nowMs);
    scene.draw(pilot.predicted, elapsedMs, nowMs);
    panels.update();
  });
}

const world = await (await fetch("world")).json();
offerSprites(world.sprites);
document.title = world.name;
$("title").textContent = world.name;
$("class").append(...world.classes.map(({ id, name }) => make("option", { value: id }, name)));
$("login").onsubmit = (event) => {
  event.preventDefault();
  play($("name").value.trim(), $("class").value);
};
if (sessionStorage.name) play(sessionStorage.name);
