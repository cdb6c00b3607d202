// Builds the page's parts. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

const drawn = new WeakMap();

/** Fills a panel afresh only if `state` has changed, so that a press is not lost between two fillings. */
export function show(panel, state, children) {
  const key = JSON.stringify(state ?? null);
  if (drawn.get(panel) === key) return;
  drawn.set(panel, key);
  panel.replaceChildren(...(state ? children(state).filter(Boolean) : []));
}
