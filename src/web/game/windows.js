// The windows that the world's scripts open, such as a shop or a quest log.

import { $, button, make, show } from "./dom.js";
import { stackView } from "./items.js";
import { hue } from "./sprites.js";

/** No text of this length is longer than the 1024 bytes that the server takes. */
const MAX_INPUT_LENGTH = 256;

export function startWindows(client) {
  const views = new Map();
  client.on("windowChanged", (definition) => {
    const { name } = definition;
    if (views.has(name)) return views.get(name).update(definition);
    const view = new WindowView(client, name);
    views.set(name, view);
    view.update(definition);
    $("windows").append(view.element);
    view.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  client.on("windowClosed", (name) => {
    views.get(name).element.remove();
    views.delete(name);
  });
}

class WindowView {
  element = make("section", { className: "window", role: "dialog" });
  #client;
  #name;
  /** The input elements, by id. They are kept through a redraw, and so is what the player has typed. */
  #inputs = new Map();
  /** What the inputs held when a button was last pressed, by id. */
  #sent = new Map();

  constructor(client, name) {
    this.#client = client;
    this.#name = name;
    this.element.dataset.name = name;
  }

  update({ title, widgets }) {
    const focused = document.activeElement;
    this.element.ariaLabel = title || this.#name;
    show(this.element, [title, widgets], () => {
      const close = button("×", () => this.#client.closeWindow(this.#name));
      close.ariaLabel = "Close";
      return [make("h2", {}, make("bdi", {}, title), close), this.#list({ widgets })];
    });
    for (const [id, input] of this.#inputs) {
      if (!this.element.contains(input)) this.#inputs.delete(id);
    }
    this.#sent.clear();
    if (this.element.contains(focused)) focused.focus({ preventScroll: true });
  }

  /** Returns null for a kind of widget that this client does not know. */
  #widget(widget) {
    if (widget.text !== null) return make("p", {}, widget.text);
    if (widget.item) return itemView(widget.item);
    if (widget.button) return this.#button(widget.button);
    if (widget.input) return this.#input(widget.input);
    if (widget.list) return this.#list(widget.list);
    return null;
  }

  #list({ isHorizontal, widgets }) {
    const children = widgets.map((widget) => this.#widget(widget));
    return make("div", { className: isHorizontal ? "row" : "column" }, ...children);
  }

  #button({ text, action, isEnabled }) {
    const element = button(text, () => {
      this.#sent = new Map([...this.#inputs].map(([id, input]) => [id, input.value.toWellFormed()]));
      this.#client.pressButton(this.#name, action, Object.fromEntries(this.#sent));
    });
    element.disabled = !isEnabled;
    return element;
  }

  /**
   * The script's `value` replaces what the player has typed only when the script changes it. A value that merely
   * repeats what a button has sent does not, because the player may have typed more since.
   */
  #input({ id, label, value }) {
    const input = this.#inputs.get(id) ?? make("input", { maxLength: MAX_INPUT_LENGTH, autocomplete: "off" });
    const isRepeat = this.#sent.get(id) === value;
    if (input.defaultValue !== value && !isRepeat) input.value = value;
    input.defaultValue = value;
    this.#inputs.set(id, input);
    return make("label", {}, label, input);
  }
}

function itemView(stack) {
  const element = stackView(stack, stack.details);
  element.className = "item";
  element.style.setProperty("--hue", hue(stack.item));
  return element;
}
