//! A whole server: opening the store, starting the actors and listeners, and stopping them in order.

mod accounts;
mod action;
mod backups;
mod config;
mod countdown;
mod error;
mod impact;
mod listeners;
mod login_service;
mod operator;
mod people;
mod reload;
mod tokens;

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tracing::{info, warn};

pub use self::action::Action;
pub use self::config::{Addresses, Backups, Config, Jwt, Listener, Tls};
use self::countdown::Countdown;
pub use self::error::ServeError;
pub use self::impact::{Impact, impact};
use self::listeners::Listeners;
use self::operator::Files;
pub use self::operator::{Operator, OperatorError};
use self::tokens::Tokens;
use crate::actors::{Actors, Halt};
use crate::content::{Content, World};
use crate::model::{Catalog, Mail};
use crate::porter::LoginService;
use crate::store::{KeyValueStore, Sled, Store, StoreError, Synced};

/// How long players get to be saved. Docker kills a container 10 s after it asks it to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(7);
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);
/// After a failure there may be no store to save to, but players are still told.
const FAILED_STOP_PATIENCE: Duration = Duration::from_secs(2);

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
        let (files, service) = (Files::of(&content), login_service::load(&config.jwt)?);
        let (world, catalog) = (Arc::new(content.world), content.catalog);
        let mut store =
            Box::new(KeyValueStore::new(Sled::open(&config.data)?, world.item_rules.ledger_lines)?);
        let listeners = Listeners::bind(&config, &world)?;
        sync(&mut *store, catalog, &world)?;

        let (addresses, (report_ready, ready)) = (listeners.addresses, mpsc::channel());
        let tokens = Tokens::load(&mut *store, &config.data)?;
        let run = Run { world, files, config, tokens, store, service, listeners };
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
    tokens: Tokens,
}

impl Run {
    async fn until_halted(self, report_ready: mpsc::Sender<Operator>) -> Result<(), ServeError> {
        let (Self { world, files, config, tokens, store, service, listeners }, halt) =
            (self, Halt::default());
        let actors = Actors::start(world, store, service, config.threads, halt.clone())?;
        let (config, tokens, router) = (config.into(), tokens.into(), actors.router().clone());
        let operator = Operator {
            files: Arc::new(files.into()),
            config,
            tokens,
            router,
            countdown: Countdown::default(),
            halt: halt.clone(),
        };
        let serving = async {
            let mut tasks = listeners.serve(&operator)?;
            tasks.spawn(operator.clone().keep_backing_up());
            tasks.spawn(operator.clone().keep_expiring_guests());
            tasks.spawn(operator.clone().keep_counting_down());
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
        let patience = if outcome.is_ok() { STOP_PATIENCE } else { FAILED_STOP_PATIENCE };
        let has_saved_all = actors.dismiss_players(patience).await & actors.join(CLOSE_PATIENCE);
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

fn sync(store: &mut dyn Store, catalog: Catalog, world: &World) -> Result<Vec<Mail>, StoreError> {
    let (Synced { written, removed, dormant }, mail) =
        store.sync(catalog, &|map, position| world.locate(map, position))?;
    info!(written, removed, "synced the world's NPCs and spawns into the store");
    for spawn in dormant {
        warn!(spawn, "an operator's spawn stays empty, because the world no longer has its NPC or its place");
    }
    Ok(mail)
}

fn join(thread: JoinHandle<Result<(), ServeError>>) -> Result<(), ServeError> {
    thread.join().unwrap_or(Err(ServeError::Panic("the server's main thread")))
}
