//! Everything that an operator can look up.

use std::fs::File;

use serde::Deserialize;
use serde_json::{Value, json};
use tracing::info;

use super::OperatorError;
use super::operator::AdminServices;
use super::store_client::StoreClient;
use crate::model::Spawn;
use crate::store::audit::AuditReader;
use crate::store::collect_pages;

/// The most lines of chat, history or reports in one answer. The latest lines are kept.
const MAX_LINES: usize = 200;

/// A lookup. It is deserialized from a `topic`, a search text `q`, a `table` and the key `after` which a page begins.
/// A topic ignores those that it has no field for.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "topic", rename_all = "kebab-case")]
pub enum Query {
    /// The zones that are awake, with their players and load.
    Overview,
    /// A cluster's nodes, with their zones.
    Nodes,
    /// The characters whose names contain the text.
    Players {
        #[serde(rename = "q")]
        text: String,
    },
    /// One character and its items.
    Player {
        #[serde(rename = "q")]
        name: String,
    },
    /// The latest ledger lines about a stack, by its UUID, or about an item, by its id.
    History {
        #[serde(rename = "q")]
        item: String,
    },
    /// The latest chat whose sender, recipient or text contains the text.
    Chat {
        #[serde(rename = "q")]
        text: String,
    },
    /// The latest failures of hooks, with their stacks.
    ScriptErrors,
    /// The live entities whose id is the text, or whose name or template contains it, with their script data.
    Entities {
        #[serde(rename = "q")]
        text: String,
    },
    /// The spawns in force.
    Spawns,
    /// The spawns in force, as a world file.
    #[serde(rename = "spawns.toml")]
    SpawnsFile,
    /// Players' latest open reports.
    Reports,
    /// Who may log in, and the invites that are left.
    Gate,
    /// The names of the admin tokens.
    Tokens,
    /// The world's tables, with their indexes.
    Tables,
    /// A page of a table's records whose keys begin with the text.
    Records {
        table: String,
        #[serde(rename = "q")]
        prefix: String,
        after: Option<String>,
    },
    /// A page of the containers that hold something, and whose keys begin with the text.
    Containers {
        #[serde(rename = "q")]
        prefix: String,
        after: Option<String>,
    },
    /// One container's stacks.
    Container {
        #[serde(rename = "q")]
        key: String,
    },
    /// The jobs whose name or key contains the text: those that are set aside, and then those that are due first.
    Jobs {
        #[serde(rename = "q")]
        text: String,
    },
    /// The webhooks that have a URL or waiting messages.
    Webhooks,
    /// A page of the open instances whose map or key contains the text.
    Instances {
        #[serde(rename = "q")]
        text: String,
        after: Option<String>,
    },
    /// One instance, with its data and entities.
    Instance {
        #[serde(rename = "q")]
        id: String,
    },
    /// Whether the items add up.
    Audit,
    /// A backup of all stored data.
    Backup,
}

pub enum QueryResult {
    Json(Value),
    Text(String),
    File(File),
}

pub(super) fn answer(
    services: &AdminServices,
    issuer: &str,
    query: Query,
) -> Result<QueryResult, OperatorError> {
    let AdminServices { overview, inspector, store, tokens, shared_state, webhooks, backups, .. } = services;
    Ok(QueryResult::Json(match query {
        Query::Overview => overview.zones(),
        Query::Nodes => overview.nodes(),
        Query::Players { text } => json!(store.lookup()?.search_characters(&text)?),
        Query::Player { name } => player_details(store, &name)?,
        Query::History { item } => json!(latest_lines(&store.audit_reader()?.history(&item)?)),
        Query::Chat { text } => json!(latest_lines(&overview.chat(&text))),
        Query::ScriptErrors => json!(inspector.script_errors()),
        Query::Entities { text } => json!(inspector.entities(&text)),
        Query::Spawns => store.lookup()?.spawns()?.iter().map(spawn_entry).collect(),
        Query::SpawnsFile => return Ok(QueryResult::Text(spawns_file(&store.lookup()?.spawns()?))),
        Query::Reports => json!(latest_lines(&store.lookup()?.reports()?)),
        Query::Gate => json!(store.lookup()?.login_policy()?),
        Query::Tokens => json!(tokens.names()),
        Query::Tables => shared_state.tables()?,
        Query::Records { table, prefix, after } => shared_state.records(&table, prefix, after)?,
        Query::Containers { prefix, after } => shared_state.containers(&prefix, after.as_deref())?,
        Query::Container { key } => json!(store.shared_lookup()?.container(&key)?),
        Query::Jobs { text } => shared_state.jobs(&text)?,
        Query::Webhooks => webhooks.list()?,
        Query::Instances { text, after } => services.instances.list(&text, after.as_deref())?,
        Query::Instance { id } => services.instances.details(&id)?,
        Query::Audit => json!(AuditReader::from_source(collect_pages(store.snapshot()?)?).audit()?),
        Query::Backup => {
            info!(token = issuer, "backup downloaded");
            return backups.spool().map(QueryResult::File);
        }
    }))
}

fn player_details(store: &StoreClient, name: &str) -> Result<Value, OperatorError> {
    let profile = store
        .lookup()?
        .profile(name)?
        .ok_or_else(|| OperatorError::Invalid(format!("no character is named {name:?}")))?;
    let mut player = json!(profile);
    player["belongings"] = json!(store.audit_reader()?.character_items(name)?);
    let instance = profile.instance.map(|id| store.instance_lookup()?.get(id).map_err(OperatorError::from));
    player["instance"] = json!(instance.transpose()?.flatten().map(|instance| instance.key));
    player["uid"] = json!(profile.id.0);
    player["deliveries"] = json!(store.shared_lookup()?.delivery_counts(Some(profile.id))?);
    Ok(player)
}

fn latest_lines<T>(lines: &[T]) -> &[T] {
    &lines[lines.len().saturating_sub(MAX_LINES)..]
}

/// A spawn with the keys of `spawns.toml`, and the shortest decimals that give the same numbers.
fn spawn_entry(
    Spawn { id, npc, map, position, heading, count, spread_m, respawn_s, group }: &Spawn,
) -> Value {
    let shortest_decimal = |number: f32| number.to_string().parse::<f64>().ok();
    let mut entry = json!({
        "id": id, "npc": npc, "map": map, "at": [shortest_decimal(position.x), shortest_decimal(position.z)], "y": shortest_decimal(position.y),
        "heading": shortest_decimal(*heading), "count": count, "spread_m": shortest_decimal(*spread_m), "respawn_s": shortest_decimal(*respawn_s),
    });
    if let Some(group) = group {
        entry["group"] = json!(group);
    }
    entry
}

fn spawns_file(spawns: &[Spawn]) -> String {
    toml::to_string(&json!({ "spawns": spawns.iter().map(spawn_entry).collect::<Vec<_>>() }))
        .expect("it has only text and finite numbers")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_takes_the_search_text_or_ignores_it() {
        let parse = |topic: &str| serde_json::from_value::<Query>(json!({ "topic": topic, "q": "Ada" })).ok();
        assert_eq!(parse("player"), Some(Query::Player { name: "Ada".into() }));
        assert_eq!(parse("overview"), Some(Query::Overview));
        assert_eq!(parse("spawns.toml"), Some(Query::SpawnsFile));
        assert_eq!(parse("Overview"), None);
    }
}
