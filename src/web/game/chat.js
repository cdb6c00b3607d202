// The log, and the line that a player types into.

import { $, make } from "./dom.js";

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
  if (channel === "CHANNEL_JOINED") return `[${to}] ${from}`;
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

/** `joined` is the channel that a line with no command goes to, or empty to say it aloud. */
function parse(line, scripted, joined) {
  if (!line.startsWith("/")) return { chat: { text: line, ...(joined && { channel: "CHANNEL_JOINED", to: joined }) } };
  const [command, ...words] = line.slice(1).split(" ");
  const text = words.join(" ");
  const [accused, ...reason] = text.split(": ");
  const requests = new Map([
    ["world", { chat: { channel: "CHANNEL_WORLD", text } }],
    ["party", { chat: { channel: "CHANNEL_PARTY", text } }],
    ["whisper", { chat: { channel: "CHANNEL_WHISPER", to: words[0], text: words.slice(1).join(" ") } }],
    ["invite", { invite: text }],
    ["kick", { kick: text }],
    ["ignore", { ignore: text }],
    ["unignore", { unignore: text }],
    ["report", { report: { name: accused, reason: reason.join(": ") } }],
    ["leave", { leaveParty: true }],
  ]);
  return scripted.includes(command) ? { chat: { text: line } } : requests.get(command);
}

export function startChat(link) {
  link.on("said", (text, { name }) => log("", text, name));
  link.on("chat", (line) => log(line.channel, line.text, describeSender(line)));
  link.on("channels", () => listChannels(link.channels));
  link.on("closed", (isRetrying) => {
    if (!isRetrying) $("channel").value = "";
    listChannels(link.channels);
  });
  link.on("loggedIn", (name) => log("note", `${name} has arrived.`));
  link.on("loggedOff", (name) => log("note", `${name} has left.`));
  link.on("onScreen", (text) => log("note", text));
  link.on("done", (action) => action === "ACTION_ACCOUNT" && log("note", "Done."));
  link.on("refused", ({ detail }) => detail && log("refusal", asSentence(detail)));
  $("channel").onchange = () => {
    listChannels(link.channels);
    $("line").focus();
  };
  $("chat").onsubmit = (event) => {
    event.preventDefault();
    const scripted = link.sheet.commands ?? [];
    const request = $("line").value && parse(`${$("line").value}`.toWellFormed(), scripted, $("channel").value);
    if (request) link.send(request);
    else if ($("line").value) log("note", [...scripted.map((name) => `/${name}`), HELP].join(", "));
    $("line").value = "";
    $("line").blur();
  };
}
