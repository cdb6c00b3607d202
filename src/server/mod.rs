//! A whole server: opening the store, starting the actors and listeners, and stopping them in order.

mod accounts;
mod action;
mod backups;
mod config;
mod countdown;
mod error;
mod guests;
mod impact;
mod listeners;
mod login_service;
mod metrics;
mod node;
mod node_request;
mod operator;
mod overview;
mod people;
mod perform;
mod preflight;
mod reload;
mod tokens;

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tracing::{info, warn};

pub use self::action::Action;
pub use self::config::{Addresses, Backups, Cluster, Config, Jwt, Listener, Tls};
pub use self::error::ServeError;
pub use self::impact::{Impact, impact};
use self::listeners::Listeners;
use self::node::NodeHost;
use self::operator::Files;
pub use self::operator::{Operator, OperatorError};
use crate::actors::{Actors, Shutdown};
use crate::auth::LoginService;
use crate::cluster::{Change, Leader, Membership, State};
use crate::content::{Content, World};
use crate::model::AdminCommand;
use crate::store::{Backend, KeyValueStore, Sled, Store, StoreError, prepare_node_directory};

/// How long players get to be saved. Docker kills a container 10 s after it asks it to stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(7);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// After a failure there may be no store to save to, but players are still told.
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
    thread: Option<JoinHandle<Result<(), ServeError>>>,
}

impl Server {
    /// Returns once every listener takes players.
    pub fn start(content: Content, config: Config) -> Result<Self, ServeError> {
        if config.watches && content.world.directory.is_none() {
            return Err(ServeError::Config(
                "--watch needs a world directory; `marchland new DIR` makes one".into(),
            ));
        }
        content.warnings().iter().for_each(reload::log_problem);
        let (service, ledger_lines) =
            (login_service::load(&config.jwt)?, content.world.item_rules.ledger_lines);
        let bind = |content: &Content| Listeners::bind(&config, &content.world);
        let (mut store, listeners, content, membership): (Box<dyn Store>, _, _, _) = match &config.cluster {
            None => {
                let sled = Sled::open(&config.data)?;
                preflight::check(&content.world, &config, sled.share())?;
                (Box::new(KeyValueStore::new(sled, ledger_lines)?), bind(&content)?, content, None)
            }
            Some(cluster) => {
                let listeners = bind(&content)?;
                prepare_node_directory(&config.data)
                    .map_err(|error| StoreError::Io(config.data.clone(), error))?;
                let (content, membership) = node::join(content, cluster, &config)?;
                let leader = Leader::new(membership.node.clone(), ledger_lines);
                preflight::check(&content.world, &config, leader.share())?;
                (Box::new(leader), listeners, content, Some(membership))
            }
        };
        let (files, world) = (Files::of(&content), Arc::new(content.world));
        store.sync(content.catalog, world.locator())?;

        let (addresses, (report_ready, ready)) = (listeners.addresses, mpsc::channel());
        let run = Run { world, files, config, store, service, listeners, membership };
        let thread = thread::Builder::new()
            .name("marchland".into())
            .spawn(move || actix_rt::System::new().block_on(run.until_halted(report_ready)))?;
        match ready.recv() {
            Ok(operator) => Ok(Self { addresses, operator, thread: Some(thread) }),
            Err(_) => Err(join(thread).expect_err("it reports that it is ready unless it fails")),
        }
    }

    /// Where it is listening, with any port 0 replaced by the real one.
    pub fn addresses(&self) -> Addresses {
        self.addresses
    }

    /// The means to change the running world.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// Completes if the server stops by itself: a countdown has ended, or it cannot go on, as when its disk is
    /// full. [`Server::stop`] then says which.
    pub async fn halted(&self) {
        self.operator.halt.asked().await;
    }

    /// Tells every player why, saves them, and closes the data directory. It takes 10 s at most.
    pub fn stop(mut self) -> Result<(), ServeError> {
        self.operator.halt.ask();
        self.thread.take().map_or(Ok(()), join)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.operator.halt.ask();
        if let Some(Err(error)) = self.thread.take().map(join) {
            warn!(%error, "the server did not stop cleanly");
        }
    }
}

/// What the server's own thread is given.
struct Run {
    world: Arc<World>,
    store: Box<dyn Store>,
    service: LoginService,
    listeners: Listeners,
    files: Files,
    config: Config,
    membership: Option<Membership>,
}

impl Run {
    async fn until_halted(self, report_ready: mpsc::Sender<Operator>) -> Result<(), ServeError> {
        let (Self { world, files, config, store, service, listeners, membership }, halt) =
            (self, Shutdown::default());
        let node = membership.as_ref().map(|membership| membership.node.clone());
        let actors =
            Actors::start(world, store, service, config.jwt.has_keys(), config.threads, node, halt.clone())?;
        let operator = Operator::new(actors.router().clone(), files, config, halt.clone());
        membership.iter().for_each(|membership| membership.attach(Arc::new(NodeHost::new(operator.clone()))));
        let serving = async {
            let opener = operator.clone();
            let opened = tokio::task::spawn_blocking(move || open(&opener)).await;
            let failure = |error: OperatorError| {
                halt.take_failure().map_or(ServeError::Config(error.to_string()), Into::into)
            };
            opened.map_err(|_| ServeError::Panic("the server's start"))?.map_err(failure)?;
            let mut tasks = listeners.serve(&operator)?;
            tasks.spawn(operator.clone().keep_backing_up());
            tasks.spawn(operator.clone().keep_expiring_guests());
            tasks.spawn(operator.clone().keep_counting_down());
            if membership.is_some() {
                tasks.spawn(operator.clone().keep_reading_tokens());
            }
            if operator.config.watches {
                tasks.spawn(operator.clone().keep_watching());
            }
            report_ready.send(operator).ok();
            halt.asked().await;
            Ok(())
        };
        let outcome =
            serving.await.and_then(|()| halt.take_failure().map_or(Ok(()), |failure| Err(failure.into())));

        info!("stopping");
        let timeout = if outcome.is_ok() { STOP_TIMEOUT } else { FAILED_STOP_TIMEOUT };
        // A node passes its zones on, so that only its own players notice.
        let step_back = |state| membership.iter().for_each(|membership| membership.step_back(state));
        step_back(State::Stopping);
        let has_dismissed_all = actors.disconnect_players(timeout).await;
        step_back(State::Leaving);
        let has_saved_all = has_dismissed_all & actors.join(CLOSE_TIMEOUT);
        match (outcome, halt.take_failure()) {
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

/// The last steps of a start, which wait for the store and for other nodes.
fn open(operator: &Operator) -> Result<(), OperatorError> {
    operator.admin_command("", "", AdminCommand::World { identity: operator.world().identity().into() })?;
    operator.ensure_token()?;
    operator.router.node().map_or(Ok(()), |node| operator.revise(&Change::Become(node.id, State::Open)))
}

fn join(thread: JoinHandle<Result<(), ServeError>>) -> Result<(), ServeError> {
    thread.join().unwrap_or(Err(ServeError::Panic("the server's main thread")))
}
