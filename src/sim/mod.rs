//! Whole worlds on one thread and virtual time: real zones, hubs, sessions, store and protocols, with no actors or
//! sockets. Every run can be replayed from its seed.
//!
//! [`TestWorld`] is the harness, `arena` and `worlds` build its content, `tests` holds the scenarios, and
//! `simulation` plays at random.

mod arena;
mod mock_client;
mod network;
mod nodes;
mod recorder;
mod simulation;
mod test_world;
mod tests;
mod worlds;

use self::mock_client::MockClient;
use self::network::NetworkFaults;
pub use self::simulation::recorded_requests;
use self::test_world::{ClientId, TestWorld};

fn point(x: f32, z: f32) -> crate::wire::Point {
    glam::Vec3::new(x, 0.0, z).into()
}
