// The panels round the world: the player, its target, actions, party, bag and trade.

import { $, button, make, show } from "./dom.js";

const KINDS = { MELEE: "Strike", SHOT: "Shoot", RELOAD: "Reload", BLOCK: "Block", HEAL: "Heal", AREA: "Blast" };
export const BUTTONS = [undefined, "BUTTON_SECONDARY", "BUTTON_TERTIARY"];

const portion = ({ id, count }) => ({ stack: id, count });
const label = ({ item, count }, items) => `${items?.[item]?.name ?? item}${count > 1 ? ` ×${count}` : ""}`;

function bar(name, value, max) {
  const fill = make("i", {});
  fill.style.width = `${(100 * value) / max}%`;
  const element = make("div", { className: "bar" }, fill, make("span", {}, `${name} ${value} / ${max}`));
  element.dataset.name = name;
  return element;
}

function portrait({ name, build, vitals }, health) {
  const resources = Object.entries(build.maxResources ?? {}).sort(([a], [b]) => (b === health) - (a === health));
  return [
    make("h2", {}, make("bdi", {}, name), make("small", {}, `level ${build.level ?? 0}`)),
    ...resources.map(([resource, max]) => bar(resource, vitals.resources?.[resource] ?? 0, max)),
    vitals.effects && make("small", {}, vitals.effects.join(", ")),
  ];
}

export class Panels {
  isBagOpen = false;
  #link;
  #pilot;
  #host = null;

  constructor(link, pilot) {
    [this.#link, this.#pilot] = [link, pilot];
    link.on("invited", (name) => {
      this.#host = name;
    });
  }

  update() {
    const { me, entities, sheet, bag, trading, party, dialogue, world } = this.#link;
    const facts = ({ id, name, build, vitals, isPlayer }) => ({ id, name, build, vitals, isPlayer });
    const target = entities.get(me.target);
    show($("self"), [facts(me), sheet.experience], () => [
      ...portrait(me, world.health),
      sheet.nextLevelExperience && bar("xp", sheet.experience ?? 0, sheet.nextLevelExperience),
    ]);
    show($("target"), target && facts(target), (it) => [
      ...portrait(it, world.health),
      it.isPlayer && this.#approaches(it),
    ]);
    show($("actions"), sheet.abilities, (abilities) => abilities.map((ability) => this.#action(ability)));
    show($("party"), party.members, (names) => [
      make("h2", {}, "Party"),
      ...names.map((name) => make("p", {}, name)),
      this.#sender("Leave", { leaveParty: true }),
    ]);
    show($("bag"), (this.isBagOpen || trading.with) && [bag, trading.with, trading.mine], () =>
      this.#bag(bag, trading),
    );
    show($("trade"), trading.with && trading, () => this.#trade(trading));
    show($("dialogue"), dialogue.npc && dialogue, () => this.#dialogue(dialogue, entities.get(dialogue.npc)));
    const suitor = !trading.with && entities.get(trading.suitors?.[0]);
    show($("prompt"), (me.vitals.isDead || suitor || this.#host) && [me.vitals.isDead, suitor?.id, this.#host], () =>
      this.#prompt(me, suitor),
    );
  }

  #sender(text, request) {
    return button(text, () => this.#link.send(request));
  }

  #approaches({ id, name }) {
    return make("div", {}, this.#sender("Trade", { offer: { with: id } }), this.#sender("Invite", { invite: name }));
  }

  #action(ability) {
    const element = button(KINDS[ability.kind?.slice("KIND_".length)] ?? "Act", () => this.#pilot.act(ability));
    const costs = Object.entries(ability.cost ?? {}).map(([name, amount]) => `${amount} ${name}`);
    element.append(make("small", {}, costs.join(", ")));
    element.prepend(make("kbd", {}, `${BUTTONS.indexOf(ability.button) + 1}`));
    return element;
  }

  #dialogue({ npc, text = "", choices = [] }, speaker) {
    return [
      make("h2", {}, speaker?.name),
      make("p", {}, text),
      ...choices.map((choice) => this.#sender(choice.text, { talk: { npc, choice: choice.id } })),
      this.#sender("Goodbye", { talk: {} }),
    ];
  }

  #prompt(me, suitor) {
    if (me.vitals.isDead) return [make("p", {}, "You have fallen."), this.#sender("Respawn", { respawn: true })];
    if (suitor) {
      return [make("p", {}, `${suitor.name} wants to trade.`), this.#sender("Trade", { offer: { with: suitor.id } })];
    }
    const answer = (request) => () => {
      if (request) this.#link.send(request);
      this.#host = null;
    };
    const invitation = make("p", {}, `${this.#host} invites you to a party.`);
    return [invitation, button("Join", answer({ joinParty: this.#host })), button("Decline", answer())];
  }

  #bag({ stacks = [], items, size }, trading) {
    const row = (stack) => {
      const stats = Object.entries(items[stack.item].stats ?? {}).map(([name, amount]) => `${name} ${amount}`);
      const name = make(
        "span",
        { title: stats.join(", ") },
        label(stack, items),
        stack.worn && make("small", {}, "worn"),
      );
      const uses = trading.with ? this.#offers(stack, trading) : this.#uses(stack, items[stack.item], stacks);
      return make("li", {}, name, ...uses);
    };
    const sorted = stacks.toSorted((a, b) => !a.worn - !b.worn || a.item.localeCompare(b.item));
    const room = make("small", {}, `${stacks.filter((stack) => !stack.worn).length} / ${size}`);
    return [make("h2", {}, "Bag", room), make("ul", {}, ...sorted.map(row))];
  }

  #uses(stack, { slot, isConsumable, maxCount }, stacks) {
    if (stack.worn) return [this.#sender("Remove", { unequip: stack.id })];
    const twin = stacks.find((it) => it !== stack && it.item === stack.item && it.count < maxCount);
    return [
      slot && this.#sender("Wear", { equip: stack.id }),
      isConsumable && this.#sender("Use", { consume: stack.id }),
      twin && this.#sender("Merge", { merge: { from: stack.id, into: twin.id } }),
      stack.count > 1 && this.#sender("Split", { split: { stack: stack.id, count: stack.count >> 1 } }),
      this.#sender("Drop", { drop: portion(stack) }),
    ];
  }

  #offers(stack, trading) {
    const offered = trading.mine.stacks ?? [];
    const rest = offered.filter(({ id }) => id !== stack.id);
    const [text, stacks] = rest.length < offered.length ? ["Keep", rest] : ["Offer", [...rest, stack]];
    return [!stack.worn && this.#sender(text, { offer: { with: trading.with, portions: stacks.map(portion) } })];
  }

  #trade({ mine, theirs, items }) {
    const list = ({ stacks = [] }) => stacks.map((stack) => label(stack, items)).join(", ") || "nothing";
    const state = !theirs ? "Waiting for an answer." : mine.isAccepted ? "They have accepted." : "";
    return [
      make("h2", {}, "Trade"),
      make("p", {}, `You give ${list(mine)}.`),
      theirs && make("p", {}, `You get ${list(theirs)}.`),
      make("p", { className: "note" }, theirs?.isAccepted ? "You have accepted." : state),
      theirs && !theirs.isAccepted && this.#sender("Accept", { accept: theirs.number ?? 0 }),
      this.#sender("Cancel", { cancelTrade: true }),
    ];
  }
}
