// Keys, the mouse and touch.

import { $ } from "./dom.js";
import { BUTTONS } from "./panels.js";
import { distance } from "./pilot.js";

/** Returns a function that says which way the keys point. */
export function startInput({ link, pilot, scene, panels }) {
  const held = new Set();
  const nearest = (isWanted) =>
    [...link.entities.values()].filter(isWanted).sort((a, b) => distance(a, link.me) - distance(b, link.me))[0];
  const act = (index) => {
    const ability = link.sheet.abilities?.find(({ button }) => button === BUTTONS[index]);
    if (ability) pilot.act(ability);
  };
  const commands = {
    Digit1: () => act(0),
    Digit2: () => act(1),
    Digit3: () => act(2),
    KeyQ: () => link.send({ target: nearest((it) => it.isAttackable && !it.vitals.isDead)?.id ?? 0 }),
    KeyT: () => link.send({ target: nearest((it) => it.isPlayer && it !== link.me)?.id ?? 0 }),
    KeyF: () => {
      const pile = nearest((it) => it.pile);
      if (pile) pilot.pickUp(pile);
    },
    KeyE: () => {
      const npc = nearest((it) => it.talks && !it.vitals.isDead);
      if (npc) pilot.talk(npc);
    },
    KeyB: () => Object.assign(panels, { isBagOpen: !panels.isBagOpen }),
    KeyZ: () => Object.assign(scene, { showsBorders: !scene.showsBorders }),
    Escape: () => link.send(link.dialogue.npc ? { talk: {} } : { target: 0 }),
    Enter: () => $("line").focus(),
  };

  window.onkeydown = (event) => {
    if ($("account").open) return;
    if (event.code === "Escape") document.activeElement.blur();
    if (event.code === "Enter" && event.target instanceof HTMLButtonElement) return;
    if (!link.me || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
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
    element.onclick = () => link.me && commands[element.dataset.key]();
  }

  // The first press on an entity selects it, and the second attacks it.
  $("world").onpointerdown = ({ clientX, clientY }) => {
    if (!link.me) return;
    const { point, entity } = scene.pick(clientX, clientY);
    if (!entity) pilot.goTo(point);
    else if (entity.pile) pilot.pickUp(entity);
    else if (entity.talks && !entity.isAttackable) pilot.talk(entity);
    else if (entity.id === link.me.target) act(0);
    else link.send({ target: entity.id });
  };

  const isHeld = (...codes) => codes.some((code) => held.has(code));
  return () => ({
    x: isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft"),
    z: isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp"),
  });
}
