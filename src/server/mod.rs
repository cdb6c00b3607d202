//! A whole server: opening the store, starting the actors and listeners, and stopping them in order.

mod config;
mod error;
mod join;
mod jwt_keys;
mod listeners;
mod preflight;

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tracing::{info, warn};

pub use self::config::{Addresses, Cluster, Config, Jwt, Listener, Tls};
pub use self::error::ServeError;
use self::join::join_cluster;
use self::listeners::Listeners;
use crate::actors::{Actors, Shutdown};
use crate::admin::{AdminSettings, LoadedFiles, Operator, OperatorError, log_problem};
use crate::auth::JwtVerifier;
use crate::cluster::{LeaderStore, Membership, NodeState};
use crate::content::{Content, World};
use crate::store::{Backend, KeyValueStore, Sled, Store, StoreError, prepare_node_directory};

/// How long players get to be saved. Docker kills a container 10 s after it asks it to stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(7);
const STORE_CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long players get after a failure. There may be no store to save to, but they are still told.
const FAILED_STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// A running server. It has threads of its own, and needs no async runtime from its owner.
///
/// Dropping it stops it like [`Server::stop`].
///
/// ```
/// use marchland::{Addresses, Config, Content, Server};
///
/// let data = tempfile::tempdir()?;
/// let mut config = Config::new(data.path());
/// config.addresses = Addresses::ephemeral();
///
/// let server = Server::start(Content::demo(), config)?;
/// println!("connect to {}", server.addresses().tcp);
/// server.operator().announce("The gates close at dusk.")?;
/// server.stop()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    addresses: Addresses,
    operator: Operator,
    shutdown: Shutdown,
    thread: Option<JoinHandle<Result<(), ServeError>>>,
}

impl Server {
    /// Starts a server, and returns once every listener accepts players.
    pub fn start(content: Content, config: Config) -> Result<Self, ServeError> {
        if config.watches_files && content.world.directory.is_none() {
            return Err(ServeError::Config(
                "--watch needs a world directory; `marchland new DIR` makes one".into(),
            ));
        }
        for warning in content.warnings() {
            log_problem(warning);
        }
        let login_service = jwt_keys::load(&config.jwt)?;
        let ledger_lines = content.world.item_rules.ledger_lines;
        let bind = |content: &Content| Listeners::bind(&config, &content.world);
        let (mut store, listeners, content, membership): (Box<dyn Store>, _, _, _) = match &config.cluster {
            None => {
                let sled = Sled::open(&config.data)?;
                preflight::check(&content.world, &config, sled.reader())?;
                (Box::new(KeyValueStore::new(sled, ledger_lines)?), bind(&content)?, content, None)
            }
            Some(cluster) => {
                let listeners = bind(&content)?;
                prepare_node_directory(&config.data)
                    .map_err(|error| StoreError::Io(config.data.clone(), error))?;
                let (content, membership) = join_cluster(content, cluster, &config)?;
                let leader = LeaderStore::new(membership.node.clone(), ledger_lines);
                preflight::check(&content.world, &config, leader.reader())?;
                (Box::new(leader), listeners, content, Some(membership))
            }
        };
        let files = LoadedFiles::of(&content);
        let world = Arc::new(content.world);
        store.sync_world(content.spawn_catalog, world.clone())?;

        let addresses = listeners.addresses;
        let shutdown = Shutdown::default();
        let (report_ready, ready) = mpsc::channel();
        let main = MainThread {
            world,
            files,
            config,
            store,
            login_service,
            listeners,
            membership,
            shutdown: shutdown.clone(),
        };
        let thread = thread::Builder::new()
            .name("marchland".into())
            .spawn(move || actix_rt::System::new().block_on(main.run(report_ready)))?;
        match ready.recv() {
            Ok(operator) => Ok(Self { addresses, operator, shutdown, thread: Some(thread) }),
            Err(_) => Err(join_main_thread(thread).expect_err("it reports that it is ready unless it fails")),
        }
    }

    /// Where the server is listening, with any port 0 replaced by the real one.
    pub fn addresses(&self) -> Addresses {
        self.addresses
    }

    /// The handle for changing the running world.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// Completes if the server stops by itself: a countdown has ended, or it cannot go on, as when its disk is
    /// full. [`Server::stop`] then says which.
    pub async fn halted(&self) {
        self.shutdown.requested().await;
    }

    /// Tells every player why, saves them, and closes the data directory. Takes 10 s at most.
    pub fn stop(mut self) -> Result<(), ServeError> {
        self.shutdown.request();
        self.thread.take().map_or(Ok(()), join_main_thread)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shutdown.request();
        if let Some(Err(error)) = self.thread.take().map(join_main_thread) {
            warn!(%error, "the server did not stop cleanly");
        }
    }
}

/// Everything that the server's main thread owns.
struct MainThread {
    world: Arc<World>,
    store: Box<dyn Store>,
    login_service: JwtVerifier,
    listeners: Listeners,
    files: LoadedFiles,
    config: Config,
    membership: Option<Membership>,
    shutdown: Shutdown,
}

impl MainThread {
    /// Starts the actors and listeners, serves until a shutdown is asked for, and then stops them in order.
    async fn run(self, report_ready: mpsc::Sender<Operator>) -> Result<(), ServeError> {
        let Self { world, files, config, store, login_service, listeners, membership, shutdown } = self;
        let node = membership.as_ref().map(|membership| membership.node.clone());
        let actors = Actors::start(
            world,
            store,
            login_service,
            config.jwt.has_keys(),
            config.threads,
            node,
            shutdown.clone(),
        )?;
        let router = actors.router().clone();
        let operator = Operator::new(router.clone(), files, admin_settings(&config), shutdown.clone());
        if let Some(membership) = &membership {
            membership.attach(operator.cluster_handler());
        }
        let serving = async {
            let starting = operator.clone();
            let started = tokio::task::spawn_blocking(move || starting.finish_start()).await;
            let failure = |error: OperatorError| {
                shutdown.take_failure().map_or(ServeError::Config(error.to_string()), Into::into)
            };
            started.map_err(|_| ServeError::Panic("the server's start"))?.map_err(failure)?;
            let mut tasks = listeners.serve(router, &operator, &shutdown, &config)?;
            operator.spawn_tasks(&mut tasks, config.watches_files);
            report_ready.send(operator).ok();
            shutdown.requested().await;
            Ok(())
        };
        let outcome = serving
            .await
            .and_then(|()| shutdown.take_failure().map_or(Ok(()), |failure| Err(failure.into())));

        info!("stopping");
        let timeout = if outcome.is_ok() { STOP_TIMEOUT } else { FAILED_STOP_TIMEOUT };
        // A node passes its zones on, so that only its own players notice.
        let set_stop_state = |state| {
            if let Some(membership) = &membership {
                membership.set_stop_state(state);
            }
        };
        set_stop_state(NodeState::Stopping);
        let has_disconnected_all = actors.disconnect_players(timeout).await;
        set_stop_state(NodeState::Leaving);
        let has_saved_all = has_disconnected_all & actors.join(STORE_CLOSE_TIMEOUT);
        match (outcome, shutdown.take_failure()) {
            (Err(error), _) => Err(error),
            (Ok(()), Some(failure)) => Err(failure.into()),
            (Ok(()), None) if !has_saved_all => Err(ServeError::Unsaved),
            (Ok(()), None) => {
                info!("stopped; every player is saved");
                Ok(())
            }
        }
    }
}

fn admin_settings(config: &Config) -> AdminSettings {
    let restart_config = config.clone();
    AdminSettings {
        data_directory: config.data.clone(),
        node_name: config.cluster.as_ref().map(|cluster| cluster.node.clone()),
        backups: config.backups.clone(),
        dropped_log_lines: config.dropped_log_lines.clone(),
        start_check: Box::new(move |world, data| preflight::check_restart(world, &restart_config, data)),
    }
}

fn join_main_thread(thread: JoinHandle<Result<(), ServeError>>) -> Result<(), ServeError> {
    thread.join().unwrap_or(Err(ServeError::Panic("the server's main thread")))
}
