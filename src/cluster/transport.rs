//! The thread that joins a node's link to NATS, and puts each new cluster map in force before any mail that depends on it.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use async_nats::connection::State as Connection;
use async_nats::{Client, Message, Subscriber};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::mpsc::Receiver;
use tokio::sync::watch;
use tokio::time::{self, MissedTickBehavior};
use tracing::info;

use super::lease::BEAT;
use super::link::{Link, Payload};
use super::nats::subject;
use super::{ClusterMap, Host, Node, decode, encode};
use crate::model::{Envelope, NodeId};

/// Heals what a single lost frame can leave wrong in the directory.
const ROLL_EVERY: Duration = Duration::from_secs(15);
/// After this, what NATS has not taken is dropped.
const PUBLISH_TIMEOUT: Duration = Duration::from_millis(250);
/// Older ones are given up.
const MAX_OPEN_CALLS: u64 = 1024;
/// How much is taken in before it is sent on.
const MAX_PER_TURN: usize = 256;

/// A node's beat to itself.
const ECHO: &[u8] = b"";
/// Begins the leader's beat, which goes on with the state of its store. A frame begins with a node's id, which is not 0.
const FROM_LEADER: &[u8] = &[0];

pub enum TransportCommand {
    Assignment(Vec<(NodeId, Envelope)>),
    Call(NodeId, Bytes, mpsc::Sender<Bytes>),
    Answer(NodeId, u64, Bytes),
    CallRoll,
    Attach(Arc<dyn Host>),
    Finish,
}

pub struct Transport {
    node: Node,
    link: Link,
    client: Client,
    /// How many times the client had connected at the last beat.
    connects: u64,
    /// Until there is one, calls wait and mail is dropped.
    host: Option<Arc<dyn Host>>,
    early_calls: Vec<(NodeId, Payload)>,
    /// The cluster map that the host has been told of.
    followed: Arc<ClusterMap>,
    calls: BTreeMap<u64, (NodeId, mpsc::Sender<Bytes>)>,
    last_call: u64,
}

impl Transport {
    pub fn new(node: Node, client: Client) -> Self {
        let mut link = Link::new(node.id);
        link.adopt(node.cluster_map());
        Self {
            link,
            node,
            connects: client.statistics().connects.load(Relaxed),
            client,
            host: None,
            early_calls: Vec::new(),
            followed: Arc::default(),
            calls: BTreeMap::new(),
            last_call: 0,
        }
    }

    pub async fn run(
        mut self,
        mut inbox: Subscriber,
        mut commands: Receiver<TransportCommand>,
        mut news: watch::Receiver<Arc<ClusterMap>>,
    ) {
        let [mut beats, mut rolls] = [BEAT, ROLL_EVERY].map(|period| {
            let mut timer = time::interval(period);
            timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
            timer
        });
        loop {
            tokio::select! {
                Ok(()) = news.changed() => {
                    self.link.adopt(news.borrow_and_update().clone());
                    self.follow();
                }
                Some(first) = commands.recv() => {
                    let more = std::iter::from_fn(|| commands.try_recv().ok());
                    if !std::iter::once(first).chain(more).take(MAX_PER_TURN).all(|command| self.run_command(command)) {
                        break;
                    }
                }
                Some(first) = inbox.next() => {
                    let more = std::iter::from_fn(|| inbox.next().now_or_never()?);
                    std::iter::once(first).chain(more).take(MAX_PER_TURN).for_each(|message| self.receive(message));
                }
                _ = beats.tick() => {
                    self.call_roll_if_reconnected();
                    self.publish(self.beats()).await;
                }
                _ = rolls.tick() => self.request_presence(),
            }
            let frames = self.link.poll_frames(self.client.max_payload());
            self.publish(frames).await;
        }
        // The others hear that it has left without waiting for their next beat.
        self.link.adopt(news.borrow().clone());
        let frames = self.link.poll_frames(self.client.max_payload());
        self.publish(frames).await;
        time::timeout(PUBLISH_TIMEOUT, self.client.flush()).await.ok();
    }

    /// Returns false when it is time to finish.
    fn run_command(&mut self, command: TransportCommand) -> bool {
        match command {
            TransportCommand::Assignment(envelopes) => envelopes
                .into_iter()
                .for_each(|(to, envelopes)| self.link.send(to, Payload::Envelope(envelopes))),
            TransportCommand::Call(to, question, answer) if self.link.cluster_map().has(to) => {
                self.last_call += 1;
                self.calls.insert(self.last_call, (to, answer));
                self.calls
                    .extract_if(..self.last_call.saturating_sub(MAX_OPEN_CALLS), |_, _| true)
                    .for_each(drop);
                self.link.send(to, Payload::Call(self.last_call, question));
            }
            TransportCommand::Call(..) => {}
            TransportCommand::Answer(to, call, answer) => self.link.send(to, Payload::Answer(call, answer)),
            TransportCommand::CallRoll => self.request_presence(),
            TransportCommand::Attach(host) => {
                (self.host, self.followed) = (Some(host), Arc::default());
                self.follow();
                std::mem::take(&mut self.early_calls)
                    .into_iter()
                    .for_each(|(from, call)| self.unload(from, vec![call]));
            }
            TransportCommand::Finish => return false,
        }
        true
    }

    /// A message to itself shows that NATS works. The leader's, to all, shows that they are on the same side of any split.
    fn beats(&self) -> Vec<(NodeId, Vec<u8>)> {
        let cluster_map = self.link.cluster_map();
        let mut beats = vec![(self.node.id, ECHO.into())];
        if cluster_map.leader == self.node.id {
            let beat = [FROM_LEADER, &encode(&self.node.health.store_fault(true))].concat();
            beats.extend(cluster_map.nodes.keys().map(|node| (*node, beat.clone())));
        }
        beats
    }

    fn call_roll_if_reconnected(&mut self) {
        let connects = self.client.statistics().connects.load(Relaxed);
        if std::mem::replace(&mut self.connects, connects) != connects {
            info!(server = self.client.server_info().server_name, "connected to NATS again");
            self.request_presence();
        }
    }

    fn request_presence(&self) {
        self.host.iter().for_each(|host| host.request_presence());
    }

    fn receive(&mut self, Message { payload, reply, .. }: Message) {
        if let Some(reply) = reply {
            // A node that wants to join asks the time.
            self.client.publish(reply, encode(&self.node.clock.now_ms()).into()).now_or_never();
        } else if payload == ECHO {
            self.node.health.note_echo();
        } else if let Some(store_fault) = payload.strip_prefix(FROM_LEADER) {
            self.node.health.note_leader_beat(decode(store_fault).flatten());
        } else {
            self.node.traffic.received_bytes.fetch_add(payload.len() as u64, Relaxed);
            let received = self.link.receive(&payload);
            self.follow();
            received.into_iter().for_each(|(from, payload)| self.unload(from, payload));
        }
    }

    fn unload(&mut self, from: NodeId, payload: Vec<Payload>) {
        let (Some(host), mut envelopes) = (&self.host, Vec::new()) else {
            let calls = payload.into_iter().filter(|payload| matches!(payload, Payload::Call(..)));
            return self.early_calls.extend(calls.map(|call| (from, call)));
        };
        for payload in payload {
            match payload {
                Payload::Envelope(fragment) => envelopes.push(fragment),
                Payload::Call(call, question) => {
                    let (host, commands) = (host.clone(), self.node.commands.clone());
                    let answer = move || {
                        commands
                            .blocking_send(TransportCommand::Answer(
                                from,
                                call,
                                host.answer(&question).into(),
                            ))
                            .is_ok()
                    };
                    tokio::task::spawn_blocking(answer);
                }
                Payload::Answer(call, answer) => {
                    _ = self.calls.remove(&call).map(|(_, caller)| caller.send(answer))
                }
            }
        }
        host.deliver(envelopes);
    }

    fn follow(&mut self) {
        let (old, new) = (self.followed.clone(), self.link.cluster_map().clone());
        if old.version == new.version {
            return;
        }
        self.followed = new.clone();
        self.calls.retain(|_, (node, _)| new.has(*node));
        match &self.host {
            Some(host) if !new.has(self.node.id) => host.oust(),
            Some(host) if !host.prepare(&new) => self.host = None,
            Some(host) => {
                self.node.set_cluster_map(new.clone());
                host.follow(&old, &new);
                let nodes: Vec<_> = new.nodes.values().map(|member| member.name.to_string()).collect();
                let (leader, zones) = (new.name_of(new.leader), new.zones_of(self.node.id).count());
                info!(version = new.version, nodes = nodes.join(" "), steward = leader, zones, "chart");
            }
            None => {}
        }
    }

    async fn publish(&self, frames: Vec<(NodeId, Vec<u8>)>) {
        // The client would keep them for when it is back, and by then they would be stale.
        if frames.is_empty() || self.client.connection_state() != Connection::Connected {
            return;
        }
        let all = async {
            for (to, frame) in frames {
                self.node.traffic.sent_bytes.fetch_add(frame.len() as u64, Relaxed);
                self.node.traffic.sent_frames.fetch_add(1, Relaxed);
                self.client.publish(subject(&self.node.cluster, to), frame.into()).await.ok();
            }
        };
        time::timeout(PUBLISH_TIMEOUT, all).await.ok();
    }
}
