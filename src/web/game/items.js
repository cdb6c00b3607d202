// The text that stands for an item in the bag, a trade or a window. `details` is the `Item`, if it is known.

export const itemLabel = ({ item, count }, details) => `${details?.name ?? item}${count > 1 ? ` ×${count}` : ""}`;

export function describeStats(details) {
  const stats = Object.entries(details?.stats ?? {});
  return stats.map(([name, amount]) => `${name} ${amount}`).join(", ");
}
