// The few notices that the game takes from the client's connection layer, because the client has no event for them.

/** Listens for a notice, in its ProtoJSON form, during every login of a client. */
export function onNotice(client, name, listener) {
  client.on("stateChanged", (state) => {
    if (state === "connecting") client.link.on(name, listener);
  });
}
