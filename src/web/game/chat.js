// The log, and the line that a player types into.

import { $, make } from "./dom.js";
import { onNotice } from "./notices.js";

const MAX_LINES = 100;
const HELP =
  "/world TEXT, /party TEXT, /whisper NAME TEXT, /invite NAME, /kick NAME, /leave, /ignore NAME, /unignore NAME, /report NAME: REASON";

function log(className, text, from) {
  const lines = $("log");
  lines.append(make("p", { className }, from && make("b", {}, make("bdi", {}, from), ": "), text));
  if (lines.childElementCount > MAX_LINES) lines.firstChild.remove();
  lines.scrollTop = lines.scrollHeight;
}

/** The server's own reasons have no capital and no full stop. A script's or a translation's may have both. */
function asSentence(text) {
  const [first, ...rest] = text;
  return `${first.toUpperCase()}${rest.join("")}${/\p{Sentence_Terminal}$/u.test(text) ? "" : "."}`;
}

function describeSender({ channel, from, to }) {
  if (channel === "joined") return `[${to}] ${from}`;
  return to ? `${from} to ${to}` : from;
}

/** The chosen channel stays on offer after the player has left it, so that a line meant for it is never said aloud. */
function listChannels(channels) {
  const chosen = $("channel").value;
  const open = [...channels.keys()].filter((name) => channels.get(name));
  const names = [...new Set(["", chosen, ...open])].sort();
  const option = (name) => make("option", { value: name, selected: name === chosen }, name || "Say");
  $("channel").replaceChildren(...names.map(option));
  $("channel").hidden = names.length === 1;
}

/** Sends a line. `joined` is the channel that a line with no command goes to, or empty to say it aloud. */
function submit(client, line, joined) {
  if (!line.startsWith("/")) return joined ? client.tellChannel(joined, line) : client.say(line);
  const [command, ...words] = line.slice(1).split(" ");
  const scripted = client.sheet.commands;
  if (scripted.includes(command)) return client.say(line);
  const text = words.join(" ");
  const [accused, ...reason] = text.split(": ");
  const confirmDone = ({ ok }) => ok && log("note", "Done.");
  const commands = new Map([
    ["world", () => client.shout(text)],
    ["party", () => client.tellParty(text)],
    ["whisper", () => client.whisper(words[0] ?? "", words.slice(1).join(" "))],
    ["invite", () => client.invite(text)],
    ["kick", () => client.kick(text)],
    ["ignore", () => client.ignore(text).then(confirmDone)],
    ["unignore", () => client.unignore(text).then(confirmDone)],
    ["report", () => client.report(accused, reason.join(": ")).then(confirmDone)],
    ["leave", () => client.leaveParty()],
  ]);
  const showHelp = () => log("note", [...scripted.map((name) => `/${name}`), HELP].join(", "));
  return (commands.get(command) ?? showHelp)();
}

export function startChat(client) {
  client.on("chatReceived", (line) => log(`CHANNEL_${line.channel.toUpperCase()}`, line.text, describeSender(line)));
  client.on("announced", (text) => log("note", text));
  client.on("channelsChanged", () => listChannels(client.channels));
  client.on("stateChanged", (state) => {
    if (state !== "disconnected") return;
    $("channel").value = "";
    listChannels(client.channels);
  });
  onNotice(client, "loggedIn", (name) => log("note", `${name} has arrived.`));
  onNotice(client, "loggedOff", (name) => log("note", `${name} has left.`));
  // The log shows every refusal, so the rest of the game need not look at its requests' results.
  onNotice(client, "refused", ({ detail }) => detail && log("refusal", asSentence(detail)));
  $("channel").onchange = () => {
    listChannels(client.channels);
    $("line").focus();
  };
  $("chat").onsubmit = (event) => {
    event.preventDefault();
    if (client.state !== "playing") return;
    if ($("line").value) submit(client, $("line").value, $("channel").value);
    $("line").value = "";
    $("line").blur();
  };
}
