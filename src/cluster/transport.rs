//! The thread that joins a node's link to NATS, and puts each new cluster map in force before any message that depends on it.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use async_nats::connection::State as ConnectionState;
use async_nats::{Client, Message, Subscriber};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::mpsc::Receiver;
use tokio::sync::watch;
use tokio::time::{self, MissedTickBehavior};
use tracing::info;

use super::lease::HEARTBEAT_INTERVAL;
use super::link::{Link, Payload};
use super::nats::subject;
use super::{ClusterMap, Node, NodeCallbacks, decode, encode};
use crate::model::{Envelope, NodeId};

/// How often presence is requested again, which repairs what a single lost frame can leave wrong in the directory.
const PRESENCE_EVERY: Duration = Duration::from_secs(15);
/// How long NATS has to take frames. The rest are dropped.
const PUBLISH_TIMEOUT: Duration = Duration::from_millis(250);
/// How many requests may await an answer. Older requests are given up.
const MAX_PENDING_REQUESTS: u64 = 1024;
/// How many commands or messages are taken in before frames are sent.
const MAX_PER_ITERATION: usize = 256;

/// A node's heartbeat to itself.
const ECHO: &[u8] = b"";
/// The start of the leader's heartbeat, which the state of its store follows. A frame starts with a node's id, which is
/// never 0.
const LEADER_HEARTBEAT_PREFIX: &[u8] = &[0];

pub enum TransportCommand {
    Send(Vec<(NodeId, Envelope)>),
    Request(NodeId, Bytes, mpsc::Sender<Bytes>),
    Response(NodeId, u64, Bytes),
    RequestPresence,
    Attach(Arc<dyn NodeCallbacks>),
    Stop,
}

pub struct Transport {
    node: Node,
    link: Link,
    client: Client,
    /// How many times the client had connected at the last heartbeat.
    connect_count: u64,
    /// The server's callbacks. Until they are attached, requests wait and messages are dropped.
    callbacks: Option<Arc<dyn NodeCallbacks>>,
    early_requests: Vec<(NodeId, Payload)>,
    /// The cluster map that the callbacks have been told of.
    applied_map: Arc<ClusterMap>,
    pending_requests: BTreeMap<u64, (NodeId, mpsc::Sender<Bytes>)>,
    last_request_id: u64,
}

impl Transport {
    pub fn new(node: Node, client: Client) -> Self {
        let mut link = Link::new(node.id);
        link.set_cluster_map(node.cluster_map());
        Self {
            link,
            node,
            connect_count: client.statistics().connects.load(Relaxed),
            client,
            callbacks: None,
            early_requests: Vec::new(),
            applied_map: Arc::default(),
            pending_requests: BTreeMap::new(),
            last_request_id: 0,
        }
    }

    pub async fn run(
        mut self,
        mut subscription: Subscriber,
        mut commands: Receiver<TransportCommand>,
        mut latest_map: watch::Receiver<Arc<ClusterMap>>,
    ) {
        let [mut heartbeats, mut presence_requests] = [HEARTBEAT_INTERVAL, PRESENCE_EVERY].map(|period| {
            let mut timer = time::interval(period);
            timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
            timer
        });
        loop {
            tokio::select! {
                Ok(()) = latest_map.changed() => {
                    self.link.set_cluster_map(latest_map.borrow_and_update().clone());
                    self.apply_new_map();
                }
                Some(first) = commands.recv() => {
                    let more = std::iter::from_fn(|| commands.try_recv().ok());
                    if !std::iter::once(first).chain(more).take(MAX_PER_ITERATION).all(|command| self.run_command(command)) {
                        break;
                    }
                }
                Some(first) = subscription.next() => {
                    let more = std::iter::from_fn(|| subscription.next().now_or_never()?);
                    for message in std::iter::once(first).chain(more).take(MAX_PER_ITERATION) {
                        self.receive(message);
                    }
                }
                _ = heartbeats.tick() => {
                    self.request_presence_if_reconnected();
                    self.publish(self.heartbeats()).await;
                }
                _ = presence_requests.tick() => self.request_presence(),
            }
            let frames = self.link.poll_frames(self.client.max_payload());
            self.publish(frames).await;
        }
        // The others hear that it has left without waiting for their next heartbeat.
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
            TransportCommand::Request(to, request, answer) if self.link.cluster_map().has_node(to) => {
                self.last_request_id += 1;
                self.pending_requests.insert(self.last_request_id, (to, answer));
                self.pending_requests
                    .extract_if(..self.last_request_id.saturating_sub(MAX_PENDING_REQUESTS), |_, _| true)
                    .for_each(drop);
                self.link.send(to, Payload::Request(self.last_request_id, request));
            }
            TransportCommand::Request(..) => {}
            TransportCommand::Response(to, call, answer) => {
                self.link.send(to, Payload::Response(call, answer))
            }
            TransportCommand::RequestPresence => self.request_presence(),
            TransportCommand::Attach(callbacks) => {
                self.callbacks = Some(callbacks);
                self.applied_map = Arc::default();
                self.apply_new_map();
                for (from, call) in std::mem::take(&mut self.early_requests) {
                    self.dispatch(from, vec![call]);
                }
            }
            TransportCommand::Stop => return false,
        }
        true
    }

    /// Returns the heartbeats to send. A node's heartbeat to itself shows that NATS works. The leader's heartbeat to each node shows
    /// that both are on the same side of any partition.
    fn heartbeats(&self) -> Vec<(NodeId, Vec<u8>)> {
        let cluster_map = self.link.cluster_map();
        let mut heartbeats = vec![(self.node.id, ECHO.into())];
        if cluster_map.leader == self.node.id {
            let heartbeat = [LEADER_HEARTBEAT_PREFIX, &encode(&self.node.health.store_fault(true))].concat();
            heartbeats.extend(cluster_map.nodes.keys().map(|node| (*node, heartbeat.clone())));
        }
        heartbeats
    }

    fn request_presence_if_reconnected(&mut self) {
        let connect_count = self.client.statistics().connects.load(Relaxed);
        if std::mem::replace(&mut self.connect_count, connect_count) != connect_count {
            info!(server = self.client.server_info().server_name, "connected to NATS again");
            self.request_presence();
        }
    }

    fn request_presence(&self) {
        if let Some(callbacks) = &self.callbacks {
            callbacks.request_presence();
        }
    }

    fn receive(&mut self, Message { payload, reply, .. }: Message) {
        if let Some(reply) = reply {
            // A node that wants to join asks the time.
            self.client.publish(reply, encode(&self.node.clock.now_ms()).into()).now_or_never();
        } else if payload == ECHO {
            self.node.health.record_echo();
        } else if let Some(store_fault) = payload.strip_prefix(LEADER_HEARTBEAT_PREFIX) {
            self.node.health.record_leader_heartbeat(decode(store_fault).flatten());
        } else {
            self.node.traffic.received_bytes.fetch_add(payload.len() as u64, Relaxed);
            let received = self.link.receive(&payload);
            self.apply_new_map();
            if let Some((from, payloads)) = received {
                self.dispatch(from, payloads);
            }
        }
    }

    fn dispatch(&mut self, from: NodeId, payloads: Vec<Payload>) {
        let Some(callbacks) = &self.callbacks else {
            let calls = payloads.into_iter().filter(|payload| matches!(payload, Payload::Request(..)));
            return self.early_requests.extend(calls.map(|call| (from, call)));
        };
        let mut envelopes = Vec::new();
        for payload in payloads {
            match payload {
                Payload::Envelope(envelope) => envelopes.push(envelope),
                Payload::Request(call, request) => {
                    let callbacks = callbacks.clone();
                    let commands = self.node.commands.clone();
                    let answer = move || {
                        commands
                            .blocking_send(TransportCommand::Response(
                                from,
                                call,
                                callbacks.handle_request(&request).into(),
                            ))
                            .is_ok()
                    };
                    tokio::task::spawn_blocking(answer);
                }
                Payload::Response(call, answer) => {
                    if let Some((_, caller)) = self.pending_requests.remove(&call) {
                        caller.send(answer).ok();
                    }
                }
            }
        }
        callbacks.deliver(envelopes);
    }

    fn apply_new_map(&mut self) {
        let old = self.applied_map.clone();
        let new = self.link.cluster_map().clone();
        if old.version == new.version {
            return;
        }
        self.applied_map = new.clone();
        self.pending_requests.retain(|_, (node, _)| new.has_node(*node));
        match &self.callbacks {
            Some(callbacks) if !new.has_node(self.node.id) => callbacks.on_removed(),
            Some(callbacks) if !callbacks.prepare_for_map(&new) => self.callbacks = None,
            Some(callbacks) => {
                self.node.set_cluster_map(new.clone());
                callbacks.on_map_changed(&old, &new);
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
        if frames.is_empty() || self.client.connection_state() != ConnectionState::Connected {
            return;
        }
        let publish_all = async {
            for (to, frame) in frames {
                self.node.traffic.sent_bytes.fetch_add(frame.len() as u64, Relaxed);
                self.node.traffic.sent_frames.fetch_add(1, Relaxed);
                self.client.publish(subject(&self.node.cluster_id, to), frame.into()).await.ok();
            }
        };
        time::timeout(PUBLISH_TIMEOUT, publish_all).await.ok();
    }
}
