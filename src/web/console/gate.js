// Who is let in, and whom players have reported.

import { act, actionForm, query, switches, table, time } from "./api.js";
import { $, button, make, show } from "./dom.js";
import { selectPlayer } from "./players.js";

export async function refreshGate() {
  const [gate, reports] = await Promise.all([query("gate"), query("reports")]);
  const states = [
    gate.staff_only === null ? "Open to all" : `Staff only: ${gate.staff_only}`,
    gate.requires_invites && "new accounts need an invite",
    gate.least_version > 0 && `clients from version ${gate.least_version}`,
  ];
  const invite = ([name, uses]) => [
    name,
    `${uses} left`,
    button("Revoke", () => act({ action: "revoke-invite", name })),
  ];
  show($("gate"), gate, () => [
    make("p", {}, states.filter(Boolean).join(" · ")),
    table(Object.entries(gate.invites).map(invite)),
  ]);
  const report = ({ at_ms, by, about, account, reason }) => [
    `${time(at_ms)} ${by}`,
    button(about, () => selectPlayer(about)),
    reason,
    button("Dismiss", () => act({ action: "dismiss-reports", player: account })),
    button("Ban", () => confirm(`Ban the account of ${about} for good?`) && act({ action: "ban", player: account })),
  ];
  show($("reports"), reports, () => [
    reports.length ? table(reports.toReversed().map(report)) : make("small", {}, "None."),
  ]);
}

const row = (...forms) => make("div", { className: "row" }, ...forms);
$("gate-actions").append(
  row(...switches("Staff only", { action: "staff-only" }, "message?")),
  row(...switches("Invites", { action: "require-invites" })),
  actionForm("Create invite", { action: "create-invite" }, "name", "uses#?"),
  actionForm("Require version", { action: "require-version" }, "version#", "message?"),
  row(
    actionForm("Restart", { action: "restart" }, "seconds#", "message?"),
    actionForm("Cancel restart", { action: "cancel-restart" }),
  ),
);
