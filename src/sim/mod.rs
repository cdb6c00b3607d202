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
mod mock_client;
mod moderation;
mod monsters;
mod movement;
mod network;
mod nodes;
mod npcs;
mod pacing;
mod parties;
mod pressure;
mod recorder;
mod resuming;
mod scripts;
mod simulation;
mod stalls;
mod test_world;
mod timers;
mod trades;
mod updates;
mod views;
mod worlds;
mod zelands;

use self::mock_client::MockClient;
use self::network::NetworkFaults;
pub use self::simulation::recorded_requests;
use self::test_world::{ClientId, TestWorld};

fn point(x: f32, z: f32) -> crate::wire::Point {
    glam::Vec3::new(x, 0.0, z).into()
}
