// Keys, the mouse and touch.

import { $ } from "./dom.js";
import { attitudeOf } from "./factions.js";
import { distance } from "./geometry.js";
import { HOTKEYS } from "./hotbar.js";

const MAIN_MOUSE_BUTTON = 0;

/** Returns a function that says which way the keys point. */
export function startInput({ client, controller, scene, panels, hotbar }) {
  const held = new Set();
  const distanceTo = ({ position }) => distance(position, client.me.position);
  const nearest = (isWanted) =>
    [...client.entities.values()].filter(isWanted).sort((a, b) => distanceTo(a) - distanceTo(b))[0];
  const isEnemy = (entity) => entity.isAttackable && attitudeOf(entity, client.me) !== "friendly";
  // An NPC is dead only a tick or so after its health has run out.
  const hasHealth = ({ vitals }) => !vitals.isDead && vitals.resources[client.world.health] > 0;
  /** Backs out of one thing: the aim, the dialogue, the newest window, or else the target. */
  const cancel = () => {
    if (hotbar.aiming) hotbar.cancelAim();
    else if (client.dialogue.npc) client.endTalk();
    else if (client.windows.size > 0) client.closeWindow([...client.windows.keys()].at(-1));
    else client.select(0);
  };
  const commands = {
    ...Object.fromEntries([...HOTKEYS.keys()].map((code, index) => [code, () => hotbar.activate(index)])),
    KeyQ: () => client.select(nearest((it) => isEnemy(it) && hasHealth(it))?.id ?? 0),
    KeyT: () => client.select(nearest((it) => it.isPlayer && it !== client.me)?.id ?? 0),
    KeyF: () => {
      const pile = nearest((it) => it.pile);
      if (pile) controller.pickUp(pile);
    },
    KeyE: () => {
      const npc = nearest((it) => it.talks && !it.vitals.isDead);
      if (npc) controller.talk(npc);
    },
    KeyB: () => Object.assign(panels, { isBagOpen: !panels.isBagOpen }),
    KeyZ: () => Object.assign(scene, { showsBorders: !scene.showsBorders }),
    Escape: cancel,
    Enter: () => $("line").focus(),
  };

  window.onkeydown = (event) => {
    if ($("account").open) return;
    if (event.code === "Escape") document.activeElement.blur();
    if (event.code === "Enter" && event.target instanceof HTMLButtonElement) return;
    if (!client.me || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey)
      return;
    held.add(event.code);
    if (commands[event.code] && !event.repeat) {
      event.preventDefault();
      commands[event.code]();
    }
  };
  window.onkeyup = ({ code }) => held.delete(code);
  // Otherwise Enter would press the last button that was clicked.
  window.onpointerup = ({ target }) => target.closest("button")?.blur();
  window.onblur = () => held.clear();
  for (const element of document.querySelectorAll("[data-key]")) {
    element.onclick = () => client.me && commands[element.dataset.key]();
  }

  $("world").onpointermove = ({ clientX, clientY }) => {
    scene.pointer = { x: clientX, y: clientY };
  };
  $("world").oncontextmenu = (event) => event.preventDefault();
  // The first press on an entity selects it, and the second attacks it.
  $("world").onpointerdown = ({ clientX, clientY, button }) => {
    if (!client.me) return;
    const { point, entity } = scene.pick(clientX, clientY);
    if (hotbar.aiming && button !== MAIN_MOUSE_BUTTON) hotbar.cancelAim();
    else if (hotbar.aiming) hotbar.confirmAim(point);
    else if (!entity) controller.goTo(point);
    else if (entity.pile) controller.pickUp(entity);
    else if (entity.talks && !isEnemy(entity)) controller.talk(entity);
    else if (entity.id === client.me.target) hotbar.activate(0);
    else client.select(entity.id);
  };

  const isHeld = (...codes) => codes.some((code) => held.has(code));
  return () => ({
    x: isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft"),
    y: 0,
    z: isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp"),
  });
}
