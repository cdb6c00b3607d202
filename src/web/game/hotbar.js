// The player's abilities: their keys, tooltips and cooldowns, and the choice of a point for those with an area.

import { $, make, show } from "./dom.js";
import { formatTimeLeft } from "./effects.js";
import { hue } from "./sprites.js";

/** The label of each slot's key, by the key's code. Any further slots can only be clicked. */
export const HOTKEYS = new Map([
  ...[..."1234567890"].map((key) => [`Digit${key}`, key]),
  ["Minus", "-"],
  ["Equal", "="],
]);
const BUTTONS = ["primary", "secondary", "tertiary"];
/** The names of the abilities that have none of their own, such as those of gear. */
const KIND_NAMES = {
  melee: "Strike",
  shot: "Shoot",
  reload: "Reload",
  block: "Block",
  heal: "Heal",
  area: "Blast",
};

const nameOf = ({ name, kind }) => name || KIND_NAMES[kind] || "Act";

/** Whether the player picks a point for an ability. One on a gear button goes straight to the target. */
const needsPoint = ({ radiusM, isAimed, angleDeg, hasButton }) => radiusM && (isAimed || angleDeg) && !hasButton;

/** Puts the abilities of the gear buttons in the first three slots, and the others in the slots that are left. */
function assignSlots(abilities) {
  const others = abilities.filter(({ hasButton }) => !hasButton);
  const onButton = (button) => abilities.find((ability) => ability.hasButton && ability.button === button);
  const first = BUTTONS.map((button) => onButton(button) ?? others.shift());
  return [...first, ...others];
}

function tooltip(ability) {
  const { cost, rangeM, isAimed, castMs, cooldownMs, description } = ability;
  const details = [
    ...Object.entries(cost).map(([resource, amount]) => `${amount} ${resource}`),
    isAimed && rangeM && `${Number(rangeM.toFixed(1))} m`,
    castMs && `${castMs / 1000} s cast`,
    cooldownMs && `${cooldownMs / 1000} s cooldown`,
  ];
  return make(
    "div",
    { role: "tooltip" },
    make("b", {}, nameOf(ability)),
    make("small", {}, details.filter(Boolean).join(" · ")),
    description,
  );
}

export class Hotbar {
  /** The ability for which the player is choosing a point, or null. */
  aiming = null;
  #client;
  #controller;
  #slots = [];

  constructor(client, controller) {
    this.#client = client;
    this.#controller = controller;
    client.on("sheetChanged", () => this.#setAbilities(client.sheet.abilities));
    client.on("stateChanged", () => this.cancelAim());
  }

  /** Uses the ability in a slot, or starts to aim it. A second press while aiming uses it on the selected target. */
  activate(index) {
    const ability = assignSlots(this.#client.sheet.abilities)[index];
    if (!ability) return;
    const startsAiming = needsPoint(ability) && this.aiming?.id !== ability.id;
    this.aiming = startsAiming ? ability : null;
    if (!startsAiming) this.#controller.act(ability);
  }

  /** Uses the ability that is being aimed. */
  confirmAim(point) {
    this.#controller.actAt(this.aiming, point);
    this.aiming = null;
  }

  cancelAim() {
    this.aiming = null;
  }

  update() {
    const { resources } = this.#client.me.vitals;
    for (const { ability, button, timer } of this.#slots) {
      const leftMs = this.#client.cooldownLeftMs(ability.cooldownGroup);
      // Another ability of the group may have started a longer cooldown than this one's own.
      const share = leftMs / Math.max(1, leftMs, ability.cooldownMs);
      const isShort = ([resource, amount]) => (resources[resource] ?? 0) < amount;
      button.style.setProperty("--cooldown", share.toFixed(3));
      button.classList.toggle("unaffordable", Object.entries(ability.cost).some(isShort));
      button.classList.toggle("aiming", ability.id === this.aiming?.id);
      show(timer, leftMs > 0 && formatTimeLeft(leftMs), (text) => [text]);
    }
    $("world").classList.toggle("aiming", Boolean(this.aiming));
  }

  #setAbilities(abilities) {
    if (!abilities.some(({ id }) => id === this.aiming?.id)) this.cancelAim();
    show($("actions"), abilities, () => {
      this.#slots = assignSlots(abilities).flatMap((ability, index) => (ability ? this.#slot(ability, index) : []));
      return this.#slots.map(({ ability, button }) => make("div", { className: "slot" }, button, tooltip(ability)));
    });
  }

  #slot(ability, index) {
    const key = make("kbd", {}, [...HOTKEYS.values()][index]);
    const timer = make("time", {});
    const properties = { type: "button", ariaLabel: nameOf(ability), onclick: () => this.activate(index) };
    const button = make("button", properties, key, make("span", {}, nameOf(ability)), timer);
    button.style.setProperty("--hue", hue(ability.id));
    return { ability, button, timer };
  }
}
