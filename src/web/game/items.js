// The text that stands for a stack in the bag, a trade, a pile or a window. `details` is the `Item`, if it is known.

import { make } from "./dom.js";

/** The fields that scripts have put on a `Stack` or an `ItemView`. */
export const dataOf = ({ data }) => (data ? JSON.parse(data) : {});

/** Drops the error of a sum of 32-bit floats, as in 0.30000001. */
const rounded = (amount) => Number(amount.toPrecision(6));

export function itemLabel(stack, details) {
  const name = dataOf(stack).name ?? (details?.name || stack.item);
  return stack.count > 1 ? `${name} ×${stack.count}` : name;
}

/** What sets a stack apart from others of its item, like "+3 attack, durability 12/40, bound". */
export function describeData(stack) {
  const data = dataOf(stack);
  const describeBonus = ([name, amount]) => `${amount < 0 ? "" : "+"}${rounded(amount)} ${name}`;
  const bonuses = Object.entries(data.stats ?? {}).map(describeBonus);
  return [...bonuses, describeDurability(data), data.bound && "bound"].filter(Boolean).join(", ");
}

function describeDurability({ durability, max_durability: max }) {
  if (typeof durability !== "number") return "";
  return `durability ${rounded(durability)}${typeof max === "number" ? `/${rounded(max)}` : ""}`;
}

/** The item's stats with the stack's own added. */
function describeStats(stack, details) {
  const totals = new Map(Object.entries(details?.stats ?? {}));
  for (const [name, amount] of Object.entries(dataOf(stack).stats ?? {})) {
    totals.set(name, (totals.get(name) ?? 0) + amount);
  }
  return [...totals].map(([name, amount]) => `${name} ${rounded(amount)}`).join(", ");
}

/** A stack's name and data, with its stats as a tooltip. */
export function stackView(stack, details) {
  const description = describeData(stack);
  return make(
    "span",
    { title: describeStats(stack, details) },
    make("bdi", {}, itemLabel(stack, details)),
    stack.worn && make("small", {}, "worn"),
    description && make("small", { className: "stack-data" }, ` ${description}`),
  );
}
