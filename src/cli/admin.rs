//! `marchland admin`

use std::io::{self, Write};
use std::path::PathBuf;

use marchland::Action;
use serde_json::Value;

use super::CommandResult;
use super::remote::{AdminClient, escape_for_terminal};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The data directory to take the token from
    #[arg(long, env = "MARCHLAND_DATA", value_name = "DIR", default_value = "marchland-data", global = true)]
    data: PathBuf,
    #[command(flatten)]
    remote: AdminClient,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Shows the zones that are awake, with their players and load
    Overview,
    /// Shows a cluster's nodes, with their zones
    Nodes,
    /// Lists up to 50 characters whose names contain the text
    Players { text: Option<String> },
    /// Shows a character and its items
    Player { name: String },
    /// Shows the latest history of a stack, by its UUID, or of an item, by its id
    History { item: String },
    /// Shows the latest chat whose sender, recipient or text contains the text
    Chat { text: Option<String> },
    /// Prints the spawns in force, as a spawns.toml
    Spawns,
    /// Shows players' latest open reports
    Reports,
    /// Shows who is let in, and the invites that are left
    Gate,
    /// Lists the names of the tokens
    Tokens,
    /// Lists the world's tables, with their indexes
    Tables,
    /// Shows up to 100 records of a table whose keys begin with the text
    Records {
        table: String,
        prefix: Option<String>,
        /// The last key of the page before
        #[arg(long, value_name = "KEY")]
        after: Option<String>,
    },
    /// Lists up to 100 containers whose keys begin with the text
    Containers {
        prefix: Option<String>,
        /// The last key of the page before
        #[arg(long, value_name = "KEY")]
        after: Option<String>,
    },
    /// Shows a container's stacks
    Container { key: String },
    /// Shows up to 200 jobs whose name or key contains the text, those that are set aside first
    Jobs { text: Option<String> },
    /// Lists a page of the open instances whose map or key contains the text
    Instances {
        text: Option<String>,
        /// The `next` of the page before
        #[arg(long)]
        after: Option<String>,
    },
    /// Shows one instance, with its data and entities
    Instance { id: String },
    /// Lists the webhooks
    Webhooks,
    #[command(flatten)]
    Action(Action),
}

pub fn run(Args { command, data, remote }: Args) -> CommandResult {
    let page_as_json =
        |topic: &str, parameters: &[(&str, Option<String>)]| -> Result<_, Box<dyn std::error::Error>> {
            let given = parameters.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?)));
            let found: Value = serde_json::from_slice(&remote.get_with(&data, topic, given)?)?;
            Ok(serde_json::to_string_pretty(&found)?)
        };
    let query_as_json = |topic: &str, text: Option<String>| page_as_json(topic, &[("q", text)]);
    let text = match command {
        Command::Overview => query_as_json("overview", None)?,
        Command::Nodes => query_as_json("nodes", None)?,
        Command::Players { text } => query_as_json("players", text)?,
        Command::Player { name } => query_as_json("player", Some(name))?,
        Command::History { item } => query_as_json("history", Some(item))?,
        Command::Chat { text } => query_as_json("chat", text)?,
        Command::Reports => query_as_json("reports", None)?,
        Command::Gate => query_as_json("gate", None)?,
        Command::Tokens => query_as_json("tokens", None)?,
        Command::Tables => query_as_json("tables", None)?,
        Command::Records { table, prefix, after } => {
            page_as_json("records", &[("table", Some(table)), ("q", prefix), ("after", after)])?
        }
        Command::Containers { prefix, after } => {
            page_as_json("containers", &[("q", prefix), ("after", after)])?
        }
        Command::Container { key } => query_as_json("container", Some(key))?,
        Command::Jobs { text } => query_as_json("jobs", text)?,
        Command::Instances { text, after } => page_as_json("instances", &[("q", text), ("after", after)])?,
        Command::Instance { id } => query_as_json("instance", Some(id))?,
        Command::Webhooks => query_as_json("webhooks", None)?,
        Command::Spawns => String::from_utf8(remote.get(&data, "spawns.toml", "")?)?,
        Command::Action(action) => {
            let answer: Value = serde_json::from_slice(&remote.post(&data, &action)?)?;
            answer["result"].as_str().filter(|result| !result.is_empty()).unwrap_or("Done.").into()
        }
    };
    Ok(writeln!(io::stdout(), "{}", escape_for_terminal(&text))?)
}
