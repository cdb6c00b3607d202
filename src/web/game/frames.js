// The unit frames of the player, its target and its pet: name, title, resources and effects.

import { $, button, make, show } from "./dom.js";
import { EffectIcons } from "./effects.js";
import { attitudeOf } from "./factions.js";
import { titleOf } from "./nameplates.js";

function bar(name, value, max) {
  const fill = make("i", {});
  fill.style.width = `${(100 * value) / max}%`;
  const element = make("div", { className: "bar" }, fill, make("span", {}, `${name} ${value} / ${max}`));
  element.dataset.name = name;
  return element;
}

export class UnitFrames {
  #link;
  #ownEffects = new EffectIcons();
  #targetEffects = new EffectIcons();
  // These are made once, so that a click is not lost when a frame is redrawn in a fight.
  #playerActions;
  #petOrders;

  constructor(link) {
    this.#link = link;
    // Clears the frames of any earlier login, whose buttons belong to its link.
    for (const id of ["self", "target", "pet"]) show($(id), null);
    const target = () => link.entities.get(link.me.target);
    this.#playerActions = make(
      "div",
      {},
      button("Trade", () => link.send({ offer: { with: target()?.id } })),
      button("Invite", () => link.send({ invite: target()?.name })),
    );
    this.#petOrders = make(
      "div",
      {},
      button("Attack", () => link.send({ petOrder: { kind: "KIND_ATTACK", target: link.me.target } })),
      button("Follow", () => link.send({ petOrder: { kind: "KIND_FOLLOW" } })),
      button("Stay", () => link.send({ petOrder: { kind: "KIND_STAY" } })),
      button("Dismiss", () => link.send({ petOrder: { kind: "KIND_DISMISS" } })),
    );
  }

  update() {
    const { me, pet, entities, sheet, clockMs } = this.#link;
    const target = entities.get(me.target);
    const experience = sheet.nextLevelExperience && ["xp", sheet.experience ?? 0, sheet.nextLevelExperience];
    this.#ownEffects.update(me, clockMs);
    this.#targetEffects.update(target, clockMs);
    this.#showFrame($("self"), me, [this.#ownEffects.element], experience);
    this.#showFrame($("target"), target, [this.#targetEffects.element, target?.isPlayer && this.#playerActions]);
    this.#showFrame($("pet"), pet, [this.#petOrders]);
  }

  /** Shows an entity's name and bars, and `footer` below them. The frame is empty if there is no entity. */
  #showFrame(frame, entity, footer, extraBar) {
    show(frame, entity?.id, () => [make("div", {}), ...footer]);
    if (!entity) return;
    const { me, world } = this.#link;
    const { name, build, vitals } = entity;
    const maxima = Object.entries(build.maxResources ?? {});
    maxima.sort(([a], [b]) => (b === world.health) - (a === world.health));
    const bars = maxima.map(([resource, max]) => [resource, vitals.resources?.[resource] ?? 0, max]);
    if (extraBar) bars.push(extraBar);
    const title = titleOf(entity);
    const attitude = attitudeOf(entity, me);
    show(frame.firstChild, [name, title, attitude, build.level, bars], () => [
      make("h2", {}, make("bdi", { className: attitude }, name), make("small", {}, `level ${build.level ?? 0}`)),
      title && make("small", { className: "title" }, title),
      ...bars.map((values) => bar(...values)),
    ]);
  }
}
