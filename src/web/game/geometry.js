// Distances and footprints on the ground, in metres.

export const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

/** The rectangle of ground that an object covers. */
export function footprint({ position: { x, z }, size: { x: width, z: depth } }) {
  return { minX: x - width / 2, maxX: x + width / 2, minZ: z - depth / 2, maxZ: z + depth / 2 };
}

/** The distance from a point to the edge of an object, or 0 if the point is inside it. */
export function distanceToFootprint({ x, z }, object) {
  const { minX, maxX, minZ, maxZ } = footprint(object);
  return Math.hypot(Math.max(minX - x, 0, x - maxX), Math.max(minZ - z, 0, z - maxZ));
}

/** The heading from one point to another, in degrees. */
export const headingTo = (from, to) => (Math.atan2(to.x - from.x, to.z - from.z) * 180) / Math.PI;
