//! Turns the id on a piece of mail into a mailbox.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, SyncSender};

use actix::{Addr, Message};

use super::directory::DirectoryActor;
use super::hub::{Arrival, HubActor};
use super::storage::Job;
use super::zone::ZoneActor;
use crate::model::{HubId, Mail, ToStore, ZoneId};
use crate::net::Connection;

/// Makes plain data an actix message.
pub struct Letter<T>(pub T);

impl<T> Message for Letter<T> {
    type Result = ();
}

#[derive(Clone)]
pub struct Router(Arc<Routes>);

struct Routes {
    zones: BTreeMap<ZoneId, Addr<ZoneActor>>,
    /// By id.
    hubs: Vec<Addr<HubActor>>,
    directory: Addr<DirectoryActor>,
    store: SyncSender<Job>,
    last_serial: AtomicU64,
}

impl Router {
    pub(super) fn new(
        zones: BTreeMap<ZoneId, Addr<ZoneActor>>,
        hubs: Vec<Addr<HubActor>>,
        directory: Addr<DirectoryActor>,
        store: SyncSender<Job>,
    ) -> Self {
        Self(Arc::new(Routes { zones, hubs, directory, store, last_serial: AtomicU64::new(0) }))
    }

    /// Never waits. Mail that cannot be delivered is dropped, and its sender asks again.
    pub fn send(&self, mail: Mail) {
        match mail {
            Mail::Zone(id, message) => {
                if let Some(zone) = self.zone(id) {
                    zone.do_send(Letter(message));
                }
            }
            Mail::Hub(id, message) => self.hub(id).do_send(Letter(message)),
            Mail::Session(id, message) => self.hub(id.hub).do_send(Letter((id, message))),
            Mail::Directory(message) => self.0.directory.do_send(Letter(message)),
            Mail::Store(request) => drop(self.0.store.try_send(Job::Request(request.into(), None))),
        }
    }

    pub fn send_all(&self, mail: impl IntoIterator<Item = Mail>) {
        mail.into_iter().for_each(|mail| self.send(mail));
    }

    /// Blocks until `request` is durable. Returns false if the store has stopped.
    pub fn commit(&self, request: ToStore) -> bool {
        let (done, is_done) = mpsc::channel();
        self.0.store.send(Job::Request(request.into(), Some(done))).is_ok() && is_done.recv().is_ok()
    }

    /// Gives a new connection to the next hub in turn.
    pub fn admit(&self, connection: Connection) {
        let serial = self.0.last_serial.fetch_add(1, Ordering::Relaxed) + 1;
        self.hubs()[(serial % self.hubs().len() as u64) as usize]
            .do_send(Letter(Arrival(serial, connection)));
    }

    pub(super) fn zone(&self, id: ZoneId) -> Option<&Addr<ZoneActor>> {
        self.0.zones.get(&id)
    }

    fn hub(&self, id: HubId) -> &Addr<HubActor> {
        &self.0.hubs[usize::from(id.0)]
    }

    pub(super) fn hubs(&self) -> &[Addr<HubActor>] {
        &self.0.hubs
    }

    pub(super) fn store(&self) -> &SyncSender<Job> {
        &self.0.store
    }
}
