//! Tests of a whole world on one thread and virtual time: real zones, hubs, sessions, store and protocols,
//! with no actors or sockets. Each is replayable from its seed.

mod accounts;
mod areas;
mod arena;
mod borders;
mod caps;
mod chat;
mod cluster;
mod combat;
mod corner;
mod crashes;
mod demo;
mod items;
mod logins;
mod moderation;
mod monsters;
mod movement;
mod nodes;
mod npcs;
mod pacing;
mod parties;
mod post;
mod pressure;
mod puppet;
mod resuming;
mod scripts;
mod simulation;
mod stage;
mod stalls;
mod tape;
mod timers;
mod trades;
mod updates;
mod views;
mod worlds;
mod zelands;

use self::post::Weather;
use self::puppet::Puppet;
pub use self::simulation::recorded_requests;
use self::stage::{Stage, Who};

fn point(x: f32, z: f32) -> crate::wire::Point {
    glam::Vec3::new(x, 0.0, z).into()
}
