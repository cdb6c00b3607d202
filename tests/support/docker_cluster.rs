//! The shipped cluster in containers, the things that can go wrong with it, and a crowd that plays on it meanwhile.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::process::Command;
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::{join_all, select_all};
use marchland::client::{Client, bots};
use marchland::wire::Hello;
use serde_json::Value;

use super::compose::ComposeProject;
use super::eventually;
use super::item_trader::{ItemTrader, subtract_counts};

pub const NODES: [&str; 3] = ["a", "b", "c"];
const TRADERS: usize = 9;
const BOTS_PER_NODE: u32 = 5;

pub struct DockerCluster {
    project: ComposeProject,
    containers: BTreeMap<&'static str, String>,
    /// Of the native protocol, in the order of [`NODES`].
    pub addresses: [SocketAddr; 3],
    /// How many of each trader's requests have been confirmed.
    confirmed: [Cell<u32>; TRADERS],
    /// The node that each is connected to.
    pub trader_nodes: RefCell<[&'static str; TRADERS]>,
    /// The bots' kills and trades.
    pub bot_kills_and_trades: Cell<[u64; 2]>,
}

impl DockerCluster {
    /// It runs `tests/worlds/fair`.
    pub async fn up() -> Self {
        // A port that Docker picks changes when its container restarts.
        let addresses =
            NODES.map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap());
        let ports = NODES.iter().zip(addresses).flat_map(|(node, tcp)| {
            [("HTTP", 0), ("ADMIN", 0), ("TCP", tcp.port())]
                .map(|(kind, port)| (format!("{kind}_PORT_{}", node.to_uppercase()), port.to_string()))
        });
        // A password that begins with a digit is a number to NATS, unless it is quoted.
        let settings = [("WORLD", "../tests/worlds/fair"), ("CLUSTER_PASSWORD", "4b1d0fe7")];
        let variables = ports.chain(settings.map(|(name, value)| (name.into(), value.into()))).collect();
        let project = ComposeProject::up("cluster", "docker-compose.cluster.yml", variables);
        let containers =
            NODES.into_iter().chain(["nats", "postgres"]).map(|it| (it, project.container(it))).collect();
        let (confirmed, trader_nodes, bot_kills_and_trades) = Default::default();
        let cluster = Self { project, containers, addresses, confirmed, trader_nodes, bot_kills_and_trades };
        cluster.until_all_nodes_open().await;
        cluster
    }

    /// Runs a command of `docker` on a service's container. Returns what it prints, if it succeeds.
    pub async fn docker(&self, before: &str, service: &str, after: &str) -> Option<String> {
        let mut command = Command::new("docker");
        command.args(before.replace("NETWORK", &format!("{}_cluster", self.project.name)).split(' '));
        command.arg(&self.containers[service]).args(after.split_whitespace());
        let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    pub async fn marchland(&self, node: &str, arguments: &str) -> Option<Value> {
        serde_json::from_str(&self.docker("exec", node, &format!("marchland {arguments}")).await?).ok()
    }

    /// Waits until all three are open, and agree on it. Returns their list of nodes.
    pub async fn until_all_nodes_open(&self) -> Vec<Value> {
        eventually(async || {
            let mut lists = Vec::new();
            for node in NODES {
                let mut list = self.marchland(node, "admin nodes").await?.as_array()?.clone();
                let is_well = |it: &mut Value| it["state"] == "open" && it["connections"].take().is_number();
                (list.len() == 3 && list.iter_mut().all(is_well)).then(|| lists.push(list))?;
            }
            lists.dedup();
            lists.pop().filter(|_| lists.is_empty())
        })
        .await
    }

    /// Waits until another node no longer lists this one.
    pub async fn until_removed(&self, node: &str) {
        let other = NODES.into_iter().find(|other| *other != node).unwrap();
        let is_out = |list: Value| list.as_array().unwrap().iter().all(|it| it["name"] != node).then_some(());
        eventually(async || is_out(self.marchland(other, "admin nodes").await?)).await;
    }

    /// Waits until each trader that is not on the node `except` has had some more requests confirmed.
    pub async fn until_traders_progress(&self, except: &str) {
        let before = self.confirmed.clone();
        let has_traded = |at: usize| {
            self.confirmed[at].get() >= before[at].get() + 3 || self.trader_nodes.borrow()[at] == except
        };
        eventually(async || (0..TRADERS).all(has_traded).then_some(())).await;
    }

    /// Traders who check every answer, and bots that fight, loot and trade with them.
    pub async fn run_players(&self) -> Infallible {
        let traders = select_all((0..TRADERS).map(|number| Box::pin(self.run_trader(number))));
        let bots = join_all(self.addresses.map(async |address| {
            let mut timer = tokio::time::interval(Duration::from_secs(1));
            loop {
                timer.tick().await;
                let mut last = [0; 2];
                let count = |report: &bots::Report| {
                    let now = [report.kills, report.trades];
                    let total = self.bot_kills_and_trades.get();
                    self.bot_kills_and_trades.set([0, 1].map(|at| total[at] + now[at] - last[at]));
                    last = now;
                };
                bots::run(address, BOTS_PER_NODE, Duration::from_secs(60), count).await;
            }
        }));
        tokio::join!(traders, bots).0.0
    }

    /// Whenever its connection ends it goes to the next node, and must find its item counts as it was last told.
    async fn run_trader(&self, number: usize) -> Infallible {
        let name = format!("P{number}");
        let mut rng = Rng::with_seed(number as u64);
        let mut expected = ([1000, 2], [0; 2]);
        let mut node_cycle = NODES.into_iter().zip(self.addresses).cycle().skip(number);
        loop {
            let join = async || {
                let (node, address) = node_cycle.next()?;
                self.trader_nodes.borrow_mut()[number] = node;
                Client::join(address, Hello::returning(&name, &name.repeat(16))).await.ok()
            };
            let mut trader = ItemTrader::new(eventually(join).await, rng.fork());
            let change = subtract_counts(trader.confirmed_and_pending().0, expected.0);
            assert!(
                change == [0; 2] || change == expected.1,
                "{name}: {expected:?}, and it changed by {change:?}"
            );
            let Err(_) = trader.play(&self.confirmed[number]).await;
            expected = trader.confirmed_and_pending();
        }
    }
}
