//! The directory's actor.

use actix::{Actor, Context, Handler};

use super::halt::{Halt, Tripwire};
use super::router::{Letter, Router};
use crate::content::World;
use crate::edge::Directory;
use crate::model::ToDirectory;

pub struct DirectoryActor {
    directory: Directory,
    router: Router,
    _tripwire: Tripwire,
}

impl DirectoryActor {
    pub fn new(world: &World, router: Router, halt: &Halt) -> Self {
        let directory = Directory::new(router.hub_ids().collect(), world.settings.login_notices);
        Self { directory, router, _tripwire: halt.on_panic_in("the directory") }
    }
}

impl Actor for DirectoryActor {
    type Context = Context<Self>;
}

impl Handler<Letter<ToDirectory>> for DirectoryActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToDirectory>, _: &mut Context<Self>) {
        match message {
            ToDirectory::Said(line) => self.router.gauges().hear(line),
            message => self.router.send_all(self.directory.handle(message)),
        }
    }
}
