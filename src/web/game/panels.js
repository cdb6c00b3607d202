// The panels round the world: instance, party, bag, trade, dialogue and prompts.

import { $, button, make, show } from "./dom.js";
import { dataOf, itemLabel, stackView } from "./items.js";

const portion = ({ id, count }) => ({ stack: id, count });

/** An overflow instance's key is its number. Other keys, like `party:42`, would mean nothing to a player. */
const instanceLabel = (mapId, key) => (/^\d+$/.test(key) ? `${mapId} ${key}` : `${mapId} (instance)`);

export class Panels {
  isBagOpen = false;
  #link;
  #inviter = null;

  constructor(link) {
    this.#link = link;
    link.on("invited", (name) => {
      this.#inviter = name;
    });
  }

  update() {
    const { me, entities, bag, trading, party, dialogue, world, instance } = this.#link;
    show($("instance"), instance && instanceLabel(world.map.id, instance), (label) => [label]);
    show($("party"), party.members, (names) => [
      make("h2", {}, "Party"),
      ...names.map((name) => make("p", {}, name)),
      this.#requestButton("Leave", { leaveParty: true }),
    ]);
    show($("bag"), (this.isBagOpen || trading.with) && [bag, trading.with, trading.mine], () =>
      this.#bag(bag, trading),
    );
    show($("trade"), trading.with && trading, () => this.#trade(trading));
    show($("dialogue"), dialogue.npc && dialogue, () => this.#dialogue(dialogue, entities.get(dialogue.npc)));
    const requester = !trading.with && entities.get(trading.suitors?.[0]);
    show(
      $("prompt"),
      (me.vitals.isDead || requester || this.#inviter) && [me.vitals.isDead, requester?.id, this.#inviter],
      () => this.#prompt(me, requester),
    );
  }

  #requestButton(text, request) {
    return button(text, () => this.#link.send(request));
  }

  #dialogue({ npc, text = "", choices = [] }, speaker) {
    return [
      make("h2", {}, speaker?.name),
      make("p", {}, text),
      ...choices.map((choice) => this.#requestButton(choice.text, { talk: { npc, choice: choice.id } })),
      this.#requestButton("Goodbye", { talk: {} }),
    ];
  }

  #prompt(me, requester) {
    if (me.vitals.isDead) return [make("p", {}, "You have fallen."), this.#requestButton("Respawn", { respawn: true })];
    if (requester) {
      return [
        make("p", {}, `${requester.name} wants to trade.`),
        this.#requestButton("Trade", { offer: { with: requester.id } }),
      ];
    }
    const answer = (request) => () => {
      if (request) this.#link.send(request);
      this.#inviter = null;
    };
    const invitation = make("p", {}, `${this.#inviter} invites you to a party.`);
    return [invitation, button("Join", answer({ joinParty: this.#inviter })), button("Decline", answer())];
  }

  #bag({ stacks = [], items, size }, trading) {
    const row = (stack) => {
      const uses = trading.with ? this.#offers(stack, trading) : this.#uses(stack, items[stack.item], stacks);
      return make("li", {}, stackView(stack, items[stack.item]), ...uses);
    };
    const sorted = stacks.toSorted((a, b) => !a.worn - !b.worn || a.item.localeCompare(b.item));
    const room = make("small", {}, `${stacks.filter((stack) => !stack.worn).length} / ${size}`);
    return [make("h2", {}, "Bag", room), make("ul", {}, ...sorted.map(row))];
  }

  #uses(stack, details, stacks) {
    const { slot, isConsumable, maxCount } = details;
    if (stack.worn) return [this.#requestButton("Remove", { unequip: stack.id })];
    // The server sorts the keys of data, so equal data has equal text.
    const isAlike = ({ item, data }) => item === stack.item && data === stack.data;
    const mergeTarget = stacks.find((it) => it !== stack && isAlike(it) && it.count < maxCount);
    return [
      slot && this.#requestButton("Wear", { equip: stack.id }),
      isConsumable && this.#requestButton("Use", { consume: stack.id }),
      mergeTarget && this.#requestButton("Merge", { merge: { from: stack.id, into: mergeTarget.id } }),
      stack.count > 1 && this.#requestButton("Split", { split: { stack: stack.id, count: stack.count >> 1 } }),
      dataOf(stack).bound ? this.#destroyButton(stack, details) : this.#requestButton("Drop", { drop: portion(stack) }),
    ];
  }

  #destroyButton(stack, details) {
    const question = `Destroy ${itemLabel(stack, details)}?`;
    return button("Destroy", () => confirm(question) && this.#link.send({ destroy: portion(stack) }));
  }

  #offers(stack, trading) {
    if (stack.worn || dataOf(stack).bound) return [];
    const offered = trading.mine.stacks ?? [];
    const rest = offered.filter(({ id }) => id !== stack.id);
    const [text, stacks] = rest.length < offered.length ? ["Keep", rest] : ["Offer", [...rest, stack]];
    return [this.#requestButton(text, { offer: { with: trading.with, portions: stacks.map(portion) } })];
  }

  #trade({ mine, theirs, items }) {
    const view = (stack, index) => [index > 0 && ", ", stackView(stack, items?.[stack.item])];
    const list = ({ stacks = [] }) => (stacks.length ? stacks.flatMap(view) : ["nothing"]);
    const state = !theirs ? "Waiting for an answer." : mine.isAccepted ? "They have accepted." : "";
    return [
      make("h2", {}, "Trade"),
      make("p", {}, "You give ", ...list(mine), "."),
      theirs && make("p", {}, "You get ", ...list(theirs), "."),
      make("p", { className: "note" }, theirs?.isAccepted ? "You have accepted." : state),
      theirs && !theirs.isAccepted && this.#requestButton("Accept", { accept: theirs.number ?? 0 }),
      this.#requestButton("Cancel", { cancelTrade: true }),
    ];
  }
}
