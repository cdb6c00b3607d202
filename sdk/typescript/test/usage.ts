// Checked against the installed package, and never run. The checker fails on an expected error that does not occur.

import { type Bag, type Entity, type JsonValue, MarchlandClient, type Result, type State } from "marchland";
import { Link } from "marchland/link";

/** Fails unless the two types are the same, so a type that has decayed to `any` is caught. */
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

const client = new MarchlandClient({ secretStore: new Map<string, string>() });

client.on("stateChanged", (state) => typeOf(state).is<State>(true));
client.on("entityEntered", (entity) => typeOf(entity).is<Entity>(true));
client.on("entityHit", (_, hit) => typeOf(hit.amount).is<number>(true));
client.on("propertyChanged", (_entity, _name, value) => typeOf(value).is<JsonValue>(true));
client.on("chatReceived", (line) => typeOf(line.entity).is<Entity | null>(true));
client.on("windowChanged", (window) => typeOf(window.widgets[0]?.button?.action).is<string | undefined>(true));
client.on("bagChanged", () => typeOf(client.bag).is<Bag>(true));
client.link?.on("loggedIn", (name) => typeOf(name).is<string>(true));
typeOf(client.me?.vitals.cast?.endsMs).is<number | undefined>(true);
typeOf(client.catalog.items.coin?.maxCount).is<number | undefined>(true);
typeOf(client.terrain.groundHeight({ x: 1, y: 2, z: 3 })).is<number>(true);
typeOf(await client.offerTrade(8, [{ stack: "id", count: 1 }])).is<Result>(true);
client.token = "fresh";

const link = new Link("ws://127.0.0.1:8080/ws", { name: "Ada" });
link.on("moved", (entity) => typeOf(entity.x).is<number>(true)).send({ ping: 7 });

const result = await client.join(new URL("ws://127.0.0.1:8080/ws"), { name: "Ada", signUp: true });
// @ts-expect-error There is no such reason.
if (result.reason === "name_is_taken") client.leave();
// @ts-expect-error There is no such event.
client.on("entity_entered", () => {});
// @ts-expect-error The event has an entity, not a name.
client.on("entityLeft", (name: string) => name);
// @ts-expect-error There is no such option.
client.join("ws://127.0.0.1:8080/ws", { sign_up: true });
// @ts-expect-error A position has three numbers.
client.goTo({ x: 1, z: 2 });
// @ts-expect-error There is no such order.
client.orderPet("sit");
// @ts-expect-error The player may not be in the world.
client.me.name;
// @ts-expect-error The other side may have made no offer.
client.trade.theirs.number;
// @ts-expect-error Only the library moves an entity.
if (client.me) client.me.heading = 90;
// @ts-expect-error Only the library changes the view.
client.entities.clear();
// @ts-expect-error Only the library raises events.
client.emit("bagChanged");
// @ts-expect-error There is no such request.
link.send({ pickup: 17 });
