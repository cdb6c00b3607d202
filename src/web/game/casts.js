// Tracks who is casting, and shows the player's own cast bar.

import { $, make, show } from "./dom.js";

/** The latest cast of each entity: its `Swing`, with `startMs` added. */
const casts = new WeakMap();

/** The entity's cast with its `progress` from 0 to 1, or null if it is not casting. */
export function castOf(entity, nowMs) {
  const cast = casts.get(entity);
  if (!cast || entity.vitals.isDead) return null;
  const progress = Math.max(0, nowMs - cast.startMs) / cast.durationMs;
  return progress < 1 ? { ...cast, progress } : null;
}

export class CastBar {
  #link;
  #fill = make("i", {});

  constructor(link) {
    this.#link = link;
    link.on("swing", (swing, entity) => {
      if (swing.isCast) casts.set(entity, { ...swing, startMs: performance.now() });
      else casts.delete(entity);
      if (entity === link.me) this.update(performance.now());
    });
    link.on("interrupted", (_, entity) => {
      casts.delete(entity);
      if (entity === link.me) this.update(performance.now());
    });
  }

  update(nowMs) {
    const cast = castOf(this.#link.me, nowMs);
    show($("cast"), cast && [cast.name], () => [this.#fill, make("span", {}, cast.name)]);
    if (cast) this.#fill.style.width = `${100 * cast.progress}%`;
  }
}
