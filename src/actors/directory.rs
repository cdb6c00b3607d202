//! The directory's actor.

use actix::{Actor, Context, Handler};

use super::router::{ActorMessage, Router};
use super::shutdown::{PanicGuard, Shutdown};
use crate::content::World;
use crate::model::ToDirectory;
use crate::session::Directory;

pub struct DirectoryActor {
    directory: Directory,
    router: Router,
    _panic_guard: PanicGuard,
}

impl DirectoryActor {
    pub fn new(world: &World, router: Router, shutdown: &Shutdown) -> Self {
        let directory =
            Directory::new(router.hub_ids().collect(), world.settings.login_notices, router.clock().now_ms());
        Self { directory, router, _panic_guard: shutdown.panic_guard("the directory") }
    }
}

impl Actor for DirectoryActor {
    type Context = Context<Self>;
}

impl Handler<ActorMessage<ToDirectory>> for DirectoryActor {
    type Result = ();

    fn handle(&mut self, ActorMessage(message): ActorMessage<ToDirectory>, _: &mut Context<Self>) {
        match message {
            ToDirectory::Said(line) => self.router.gauges().record_chat(line),
            message => self.router.send_all(self.directory.handle(message)),
        }
    }
}
