//! `marchland audit`

use std::io::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

use marchland::audit::{Audit, AuditReader, CharacterItems, HeldStack, ItemTotals, LedgerLine, MoveEndpoint};
use serde::Serialize;

use super::remote::{AdminClient, escape_for_terminal};
use super::{CommandResult, DataArgs, PostgresArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub(super) postgres: PostgresArgs,
    #[command(flatten)]
    remote: AdminClient,
    /// Shows the history of the stack with this UUID, or of every stack of the item with this id
    #[arg(long, value_name = "UUID|ID")]
    item: Option<String>,
    /// Shows what this character has
    #[arg(long, value_name = "NAME", conflicts_with = "item")]
    character: Option<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

/// Shows totals, a history or a character's items. In every case it fails unless the items add up.
pub fn run(Args { data, postgres, remote, item, character, json }: Args) -> CommandResult {
    let audit_reader = match (remote.admin, postgres.endpoint()) {
        (Some(_), _) => AuditReader::from_backup(&remote.get(&data.path, "backup", "")?)?,
        (None, Some(postgres)) => AuditReader::from_postgres(&postgres)?,
        (None, None) => AuditReader::open(&data.path)?,
    };
    let audit = audit_reader.audit()?;
    let print_result = if let Some(item) = item {
        match audit_reader.history(&item)? {
            lines if lines.is_empty() => Err(unknown_item_message(&item, &audit).into()),
            lines => print_as(&lines[..], json, print_history),
        }
    } else if let Some(name) = character {
        print_as(
            &audit_reader.character_items(&name)?.ok_or(format!("no character is named {name:?}"))?,
            json,
            print_belongings,
        )
    } else {
        print_as(&audit, json, print_totals)
    };
    match &audit.faults[..] {
        [] => print_result,
        faults => Err(format!("the items do not add up:\n  {}", faults.join("\n  ")).into()),
    }
}

fn unknown_item_message(item: &str, Audit { lines, compacted_lines, .. }: &Audit) -> String {
    format!(
        "none of the ledger's {lines} lines is about {item:?}; {compacted_lines} older ones are no longer kept"
    )
}

fn print_as<T: Serialize + ?Sized>(
    value: &T,
    json: bool,
    print: fn(&T, &mut dyn Write) -> io::Result<()>,
) -> CommandResult {
    let mut out = io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::to_string(value)?)?
    } else {
        print(value, &mut out)?
    }
    Ok(())
}

fn print_totals(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{:<24}{:>14}{:>14}{:>14}{:>14}", "item", "created", "destroyed", "held", "on the ground")?;
    for (item, ItemTotals { created, destroyed, held, on_ground, .. }) in &audit.totals {
        writeln!(
            out,
            "{:<24}{created:>14}{destroyed:>14}{held:>14}{on_ground:>14}",
            item.escape_debug().to_string()
        )?;
    }
    writeln!(
        out,
        "\nThe ledger has {} lines, and the sums of {} older ones.",
        audit.lines, audit.compacted_lines
    )?;
    if audit.faults.is_empty() { writeln!(out, "The items add up.") } else { Ok(()) }
}

fn print_history(lines: &[LedgerLine], out: &mut dyn Write) -> io::Result<()> {
    let end = |end: &Option<MoveEndpoint>| match end {
        Some(MoveEndpoint { stack, holder: Some(name), .. }) => format!("{name:?} {stack}"),
        Some(MoveEndpoint { stack, container: Some(key), .. }) => format!("the container {key:?} {stack}"),
        Some(MoveEndpoint { stack, .. }) => format!("the ground {stack}"),
        None => "nowhere".into(),
    };
    for LedgerLine { transaction, cause, verb, at_ms, item, count, from, to, .. } in lines {
        let at = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(*at_ms));
        writeln!(out, "#{transaction} {at} {verb}: {count} {} ({cause})", item.escape_debug())?;
        writeln!(out, "    from {} to {}", end(from), end(to))?;
    }
    Ok(())
}

fn print_belongings(
    CharacterItems { experience, stacks, .. }: &CharacterItems,
    out: &mut dyn Write,
) -> io::Result<()> {
    for HeldStack { stack, item, count, worn, data, .. } in stacks {
        let data =
            data.as_ref().map(|json| format!(", with {}", escape_for_terminal(json))).unwrap_or_default();
        let worn = worn.as_ref().map(|slot| format!(", worn in {}", slot.escape_debug())).unwrap_or_default();
        writeln!(out, "{stack}  {count} {}{worn}{data}", item.escape_debug())?;
    }
    writeln!(out, "{} stacks, and {experience} experience.", stacks.len())
}
