//! Three nodes on loopback, with a NATS and a PostgreSQL of their own.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::docker_cluster::NODES;
use crate::support::services::Service;
use crate::support::{ServerProcess, marchland, metrics, stdout_of};

pub struct LocalCluster {
    /// The first is the steward.
    pub servers: [ServerProcess; 3],
    pub nats: Service,
    _postgres: Service,
    data: TempDir,
}

impl LocalCluster {
    pub fn start(world: impl AsRef<Path>) -> Self {
        let nats = Service::nats(None);
        let postgres = Service::postgres(None);
        let data = tempfile::tempdir().unwrap();
        let servers = NODES.map(|name| {
            let mut command = ServerProcess::command_with_default_threads(&world, &data.path().join(name));
            ServerProcess::start(command.args([
                "--node",
                name,
                "--nats",
                &nats.url,
                "--postgres",
                &postgres.url,
            ]))
        });
        Self { servers, nats, _postgres: postgres, data }
    }

    /// How many players each has in its zones.
    pub fn players(&self) -> [usize; 3] {
        self.servers.each_ref().map(|server| {
            let samples = metrics(server.address("admin")).into_iter();
            samples.filter(|(name, _)| name.starts_with("zone_players")).map(|it| it.1 as usize).sum()
        })
    }

    pub fn data_directory(&self, node: usize) -> PathBuf {
        self.data.path().join(NODES[node])
    }

    pub fn drain(&self, node: usize) {
        let name = NODES[node];
        let admin = self.servers[node].address("admin").to_string();
        let data = self.data_directory(node);
        stdout_of(marchland().args(["admin", "drain", name, "--admin", &admin, "--data"]).arg(data));
    }
}
