//! The thread that joins a node's link to NATS, and puts each new cluster map in force before any message that depends on it.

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

/// How often presence is requested again, which repairs what a single lost frame can leave wrong in the directory.
const PRESENCE_EVERY: Duration = Duration::from_secs(15);
/// How long NATS has to take frames. The rest are dropped.
const PUBLISH_TIMEOUT: Duration = Duration::from_millis(250);
/// How many calls may await an answer. Older calls are given up.
const MAX_OPEN_CALLS: u64 = 1024;
/// How many commands or messages are taken in before frames are sent.
const MAX_PER_TURN: usize = 256;

/// A node's beat to itself.
const ECHO: &[u8] = b"";
/// The start of the leader's beat, which the state of its store follows. A frame starts with a node's id, which is
/// never 0.
const FROM_LEADER: &[u8] = &[0];

pub enum TransportCommand {
    Send(Vec<(NodeId, Envelope)>),
    Call(NodeId, Bytes, mpsc::Sender<Bytes>),
    Answer(NodeId, u64, Bytes),
    RequestPresence,
    Attach(Arc<dyn Host>),
    Finish,
}

pub struct Transport {
    node: Node,
    link: Link,
    client: Client,
    /// How many times the client had connected at the last beat.
    connects: u64,
    /// The server's callbacks. Until they are attached, calls wait and messages are dropped.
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
        link.set_cluster_map(node.cluster_map());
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
        mut input_zone: Subscriber,
        mut commands: Receiver<TransportCommand>,
        mut latest_map: watch::Receiver<Arc<ClusterMap>>,
    ) {
        let [mut beats, mut presence_requests] = [BEAT, PRESENCE_EVERY].map(|period| {
            let mut timer = time::interval(period);
            timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
            timer
        });
        loop {
            tokio::select! {
                Ok(()) = latest_map.changed() => {
                    self.link.set_cluster_map(latest_map.borrow_and_update().clone());
                    self.follow();
                }
                Some(first) = commands.recv() => {
                    let more = std::iter::from_fn(|| commands.try_recv().ok());
                    if !std::iter::once(first).chain(more).take(MAX_PER_TURN).all(|command| self.run_command(command)) {
                        break;
                    }
                }
                Some(first) = input_zone.next() => {
                    let more = std::iter::from_fn(|| input_zone.next().now_or_never()?);
                    for message in std::iter::once(first).chain(more).take(MAX_PER_TURN) {
                        self.receive(message);
                    }
                }
                _ = beats.tick() => {
                    self.request_presence_if_reconnected();
                    self.publish(self.beats()).await;
                }
                _ = presence_requests.tick() => self.request_presence(),
            }
            let frames = self.link.poll_frames(self.client.max_payload());
            self.publish(frames).await;
        }
        // The others hear that it has left without waiting for their next beat.
        self.link.set_cluster_map(latest_map.borrow().clone());
        let frames = self.link.poll_frames(self.client.max_payload());
        self.publish(frames).await;
        time::timeout(PUBLISH_TIMEOUT, self.client.flush()).await.ok();
    }

    /// Carries out a command. Returns false when it is time to finish.
    fn run_command(&mut self, command: TransportCommand) -> bool {
        match command {
            TransportCommand::Send(envelopes) => {
                for (to, envelope) in envelopes {
                    self.link.send(to, Payload::Envelope(envelope));
                }
            }
            TransportCommand::Call(to, auth_check, answer) if self.link.cluster_map().has(to) => {
                self.last_call += 1;
                self.calls.insert(self.last_call, (to, answer));
                self.calls
                    .extract_if(..self.last_call.saturating_sub(MAX_OPEN_CALLS), |_, _| true)
                    .for_each(drop);
                self.link.send(to, Payload::Call(self.last_call, auth_check));
            }
            TransportCommand::Call(..) => {}
            TransportCommand::Answer(to, call, answer) => self.link.send(to, Payload::Answer(call, answer)),
            TransportCommand::RequestPresence => self.request_presence(),
            TransportCommand::Attach(host) => {
                self.host = Some(host);
                self.followed = Arc::default();
                self.follow();
                for (from, call) in std::mem::take(&mut self.early_calls) {
                    self.dispatch(from, vec![call]);
                }
            }
            TransportCommand::Finish => return false,
        }
        true
    }

    /// Returns the beats to send. A node's beat to itself shows that NATS works. The leader's beat to each node shows
    /// that both are on the same side of any split.
    fn beats(&self) -> Vec<(NodeId, Vec<u8>)> {
        let cluster_map = self.link.cluster_map();
        let mut beats = vec![(self.node.id, ECHO.into())];
        if cluster_map.leader == self.node.id {
            let heartbeat = [FROM_LEADER, &encode(&self.node.health.store_fault(true))].concat();
            beats.extend(cluster_map.nodes.keys().map(|node| (*node, heartbeat.clone())));
        }
        beats
    }

    fn request_presence_if_reconnected(&mut self) {
        let connects = self.client.statistics().connects.load(Relaxed);
        if std::mem::replace(&mut self.connects, connects) != connects {
            info!(server = self.client.server_info().server_name, "connected to NATS again");
            self.request_presence();
        }
    }

    fn request_presence(&self) {
        if let Some(host) = &self.host {
            host.request_presence();
        }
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
            if let Some((from, payloads)) = received {
                self.dispatch(from, payloads);
            }
        }
    }

    fn dispatch(&mut self, from: NodeId, payloads: Vec<Payload>) {
        let Some(host) = &self.host else {
            let calls = payloads.into_iter().filter(|payload| matches!(payload, Payload::Call(..)));
            return self.early_calls.extend(calls.map(|call| (from, call)));
        };
        let mut envelopes = Vec::new();
        for payload in payloads {
            match payload {
                Payload::Envelope(envelope) => envelopes.push(envelope),
                Payload::Call(call, auth_check) => {
                    let host = host.clone();
                    let commands = self.node.commands.clone();
                    let answer = move || {
                        commands
                            .blocking_send(TransportCommand::Answer(
                                from,
                                call,
                                host.answer(&auth_check).into(),
                            ))
                            .is_ok()
                    };
                    tokio::task::spawn_blocking(answer);
                }
                Payload::Answer(call, answer) => {
                    if let Some((_, caller)) = self.calls.remove(&call) {
                        caller.send(answer).ok();
                    }
                }
            }
        }
        host.deliver(envelopes);
    }

    fn follow(&mut self) {
        let old = self.followed.clone();
        let new = self.link.cluster_map().clone();
        if old.version == new.version {
            return;
        }
        self.followed = new.clone();
        self.calls.retain(|_, (node, _)| new.has(*node));
        match &self.host {
            Some(host) if !new.has(self.node.id) => host.on_removed(),
            Some(host) if !host.prepare(&new) => self.host = None,
            Some(host) => {
                self.node.set_cluster_map(new.clone());
                host.follow(&old, &new);
                let nodes: Vec<_> = new.nodes.values().map(|member| member.name.to_string()).collect();
                let leader = new.name_of(new.leader);
                let zones = new.zones_of(self.node.id).count();
                info!(version = new.version, nodes = nodes.join(" "), steward = leader, zones, "chart");
            }
            None => {}
        }
    }

    async fn publish(&self, frames: Vec<(NodeId, Vec<u8>)>) {
        // Drop frames while disconnected. The client would keep them until it is back, and by then they would be
        // stale.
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
