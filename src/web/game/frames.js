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
  #client;
  #ownEffects = new EffectIcons();
  #targetEffects = new EffectIcons();
  // These are made once, so that a click is not lost when a frame is redrawn in a fight.
  #playerActions;
  #petOrders;

  constructor(client) {
    this.#client = client;
    const target = () => client.entities.get(client.me.target);
    this.#playerActions = make(
      "div",
      {},
      button("Trade", () => client.offerTrade(target()?.id)),
      button("Invite", () => client.invite(target()?.name)),
    );
    this.#petOrders = make(
      "div",
      {},
      button("Attack", () => client.orderPet("attack", client.me.target)),
      button("Follow", () => client.orderPet("follow")),
      button("Stay", () => client.orderPet("stay")),
      button("Dismiss", () => client.orderPet("dismiss")),
    );
  }

  update() {
    const { me, entities, sheet } = this.#client;
    const pet = [...entities.values()].find(({ vitals }) => vitals.petOwner === me.id);
    const target = entities.get(me.target);
    const experience = sheet.nextLevelExperience && ["xp", sheet.experience, sheet.nextLevelExperience];
    this.#ownEffects.update(me);
    this.#targetEffects.update(target);
    this.#showFrame($("self"), me, [this.#ownEffects.element], experience);
    this.#showFrame($("target"), target, [this.#targetEffects.element, target?.isPlayer && this.#playerActions]);
    this.#showFrame($("pet"), pet, [this.#petOrders]);
  }

  /** Shows an entity's name and bars, and `footer` below them. The frame is empty if there is no entity. */
  #showFrame(frame, entity, footer, extraBar) {
    show(frame, entity?.id, () => [make("div", {}), ...footer]);
    if (!entity) return;
    const { me, world } = this.#client;
    const { name, build, vitals } = entity;
    const maxima = Object.entries(build.maxResources);
    maxima.sort(([a], [b]) => (b === world.health) - (a === world.health));
    const bars = maxima.map(([resource, max]) => [resource, vitals.resources[resource] ?? 0, max]);
    if (extraBar) bars.push(extraBar);
    const title = titleOf(entity);
    const attitude = attitudeOf(entity, me);
    show(frame.firstChild, [name, title, attitude, build.level, bars], () => [
      make("h2", {}, make("bdi", { className: attitude }, name), make("small", {}, `level ${build.level}`)),
      title && make("small", { className: "title" }, title),
      ...bars.map((values) => bar(...values)),
    ]);
  }
}
