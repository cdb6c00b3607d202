// The icons of an entity's timed effects, with their stacks and the time that they have left.

import { make, show } from "./dom.js";
import { hue } from "./sprites.js";

/** Rounds a time up to whole seconds, minutes or hours. */
export function formatTimeLeft(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds < 100) return `${seconds}s`;
  return seconds <= 3600 ? `${Math.ceil(seconds / 60)}m` : `${Math.ceil(seconds / 3600)}h`;
}

function icon({ id, name, stacks, isHarmful }, timer) {
  const label = name || id;
  const properties = { className: isHarmful ? "effect harmful" : "effect", role: "img", title: label };
  const initials = [...label].slice(0, 2).join("");
  const element = make("div", properties, initials, stacks > 1 && make("sup", {}, `${stacks}`), timer);
  element.style.setProperty("--hue", hue(id));
  return element;
}

export class EffectIcons {
  element = make("div", { className: "effects" });
  #timers = [];

  update(entity) {
    const effects = entity?.vitals.effectDetails ?? [];
    show(this.element, effects, () => {
      this.#timers = effects.map(() => make("time", {}));
      return effects.map((effect, index) => icon(effect, this.#timers[index]));
    });
    for (const [index, { id }] of effects.entries()) {
      show(this.#timers[index], formatTimeLeft(entity.effectLeftMs(id)), (text) => [text]);
    }
  }
}
