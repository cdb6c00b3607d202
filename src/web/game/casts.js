// Says how far a cast has come, and shows the player's own cast bar.

import { $, make, show } from "./dom.js";

/** The `name` of the entity's cast and its `progress` from 0 to 1, or null if it is not casting. */
export function castOf(entity) {
  const { cast } = entity.vitals;
  return cast && { name: cast.name, progress: Math.max(0, 1 - entity.castLeftMs() / cast.durationMs) };
}

export class CastBar {
  #client;
  #fill = make("i", {});

  constructor(client) {
    this.#client = client;
    client.on("entityUpdated", (entity) => entity === client.me && this.update());
  }

  update() {
    const cast = castOf(this.#client.me);
    show($("cast"), cast && [cast.name], () => [this.#fill, make("span", {}, cast.name)]);
    if (cast) this.#fill.style.width = `${100 * cast.progress}%`;
  }
}
