// The panels round the world: instance, party, bag, trade, dialogue and prompts.

import { $, button, make, show } from "./dom.js";
import { dataOf, itemLabel, stackView } from "./items.js";

const portion = ({ id, count }) => ({ stack: id, count });

/** An overflow instance's key is its number. Other keys, like `party:42`, would mean nothing to a player. */
const instanceLabel = (mapId, key) => (/^\d+$/.test(key) ? `${mapId} ${key}` : `${mapId} (instance)`);

export class Panels {
  isBagOpen = false;
  #client;
  #inviter = null;

  constructor(client) {
    this.#client = client;
    client.on("invited", (name) => {
      this.#inviter = name;
    });
    client.on("stateChanged", (state) => {
      if (state !== "disconnected") return;
      this.#inviter = null;
      this.isBagOpen = false;
    });
  }

  update() {
    const { me, entities, bag, trade, party, dialogue, map, instance } = this.#client;
    show($("instance"), instance && instanceLabel(map.id, instance), (label) => [label]);
    show($("party"), party.id ? party.members : null, (names) => [
      make("h2", {}, "Party"),
      ...names.map((name) => make("p", {}, name)),
      button("Leave", () => this.#client.leaveParty()),
    ]);
    show($("bag"), (this.isBagOpen || trade.with) && [bag, trade.with, trade.mine], () => this.#bag(bag, trade));
    show($("trade"), trade.with && trade, () => this.#trade(trade));
    show($("dialogue"), dialogue.npc && dialogue, () => this.#dialogue(dialogue, entities.get(dialogue.npc)));
    const requester = !trade.with && entities.get(trade.suitors[0]);
    show(
      $("prompt"),
      (me.vitals.isDead || requester || this.#inviter) && [me.vitals.isDead, requester?.id, this.#inviter],
      () => this.#prompt(me, requester),
    );
  }

  #dialogue({ npc, text, choices }, speaker) {
    return [
      make("h2", {}, speaker?.name),
      make("p", {}, text),
      ...choices.map((choice) => button(choice.text, () => this.#client.talk(npc, choice.id))),
      button("Goodbye", () => this.#client.endTalk()),
    ];
  }

  #prompt(me, requester) {
    if (me.vitals.isDead) return [make("p", {}, "You have fallen."), button("Respawn", () => this.#client.respawn())];
    if (requester) {
      return [
        make("p", {}, `${requester.name} wants to trade.`),
        button("Trade", () => this.#client.offerTrade(requester.id)),
      ];
    }
    const answer = (joins) => () => {
      if (joins) this.#client.joinParty(this.#inviter);
      this.#inviter = null;
    };
    const invitation = make("p", {}, `${this.#inviter} invites you to a party.`);
    return [invitation, button("Join", answer(true)), button("Decline", answer(false))];
  }

  #bag({ stacks, items, size }, trade) {
    const row = (stack) => {
      const uses = trade.with ? this.#offers(stack, trade) : this.#uses(stack, items[stack.item], stacks);
      return make("li", {}, stackView(stack, items[stack.item]), ...uses);
    };
    const sorted = stacks.toSorted((a, b) => !a.worn - !b.worn || a.item.localeCompare(b.item));
    const room = make("small", {}, `${stacks.filter((stack) => !stack.worn).length} / ${size}`);
    return [make("h2", {}, "Bag", room), make("ul", {}, ...sorted.map(row))];
  }

  #uses(stack, details, stacks) {
    const { slot, isConsumable, maxCount } = details;
    if (stack.worn) return [button("Remove", () => this.#client.unequip(stack.id))];
    // The server sorts the keys of data, so equal data has equal text.
    const isAlike = ({ item, data }) => item === stack.item && data === stack.data;
    const mergeTarget = stacks.find((it) => it !== stack && isAlike(it) && it.count < maxCount);
    return [
      slot && button("Wear", () => this.#client.equip(stack.id)),
      isConsumable && button("Use", () => this.#client.consume(stack.id)),
      mergeTarget && button("Merge", () => this.#client.merge(stack.id, mergeTarget.id)),
      stack.count > 1 && button("Split", () => this.#client.split(stack.id, stack.count >> 1)),
      dataOf(stack).bound
        ? this.#destroyButton(stack, details)
        : button("Drop", () => this.#client.drop(stack.id, stack.count)),
    ];
  }

  #destroyButton(stack, details) {
    const question = `Destroy ${itemLabel(stack, details)}?`;
    return button("Destroy", () => confirm(question) && this.#client.destroy(stack.id, stack.count));
  }

  #offers(stack, trade) {
    if (stack.worn || dataOf(stack).bound) return [];
    const offered = trade.mine.stacks;
    const rest = offered.filter(({ id }) => id !== stack.id);
    const [text, stacks] = rest.length < offered.length ? ["Keep", rest] : ["Offer", [...rest, stack]];
    return [button(text, () => this.#client.offerTrade(trade.with, stacks.map(portion)))];
  }

  #trade({ mine, theirs, items }) {
    const view = (stack, index) => [index > 0 && ", ", stackView(stack, items[stack.item])];
    const list = ({ stacks }) => (stacks.length ? stacks.flatMap(view) : ["nothing"]);
    const state = !theirs ? "Waiting for an answer." : mine.isAccepted ? "They have accepted." : "";
    return [
      make("h2", {}, "Trade"),
      make("p", {}, "You give ", ...list(mine), "."),
      theirs && make("p", {}, "You get ", ...list(theirs), "."),
      make("p", { className: "note" }, theirs?.isAccepted ? "You have accepted." : state),
      theirs && !theirs.isAccepted && button("Accept", () => this.#client.acceptTrade()),
      button("Cancel", () => this.#client.cancelTrade()),
    ];
  }
}
