//! Whole worlds on one thread and virtual time: real zones, hubs, sessions, store and protocols, with no actors or
//! sockets. Every run can be replayed from its seed. [`WorldTests`] runs a world's Luau tests on one.
//!
//! ```
//! use marchland::Content;
//! use marchland::sim::TestWorld;
//!
//! let mut world = TestWorld::new(Content::demo());
//! let ada = world.join("Ada", [145.0, 120.0]);
//! let bob = world.join("Bob", [146.0, 120.0]);
//! world.until(|world| world[ada].view.named("Bob").is_some());
//! world.leave(bob);
//! world.until(|world| world[ada].view.named("Bob").is_none());
//! ```

#![cfg_attr(
    not(test),
    allow(dead_code, reason = "only this crate's tests inject faults and use the crate-private helpers")
)]

mod client_actions;
mod mock_client;
mod network;
mod nodes;
mod recorder;
mod test_world;
mod world_tests;

// For this crate's tests: `worlds` are small and bare, `arena` has combat and items, and `gameplay_arena` adds abilities and
// objects to that. `tests` has written scenarios, and `simulation` random play.
#[cfg(test)]
mod arena;
#[cfg(test)]
mod gameplay_arena;
#[cfg(test)]
mod instance_arena;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod worlds;

pub use self::mock_client::MockClient;
#[cfg(test)]
use self::network::NetworkFaults;
#[cfg(test)]
pub(crate) use self::simulation::recorded_requests;
pub use self::test_world::{ClientId, TestWorld};
pub use self::world_tests::{TestCase, TestFailure, TestReport, WorldTests};

fn point(x: f32, z: f32) -> crate::wire::Point {
    glam::Vec3::new(x, 0.0, z).into()
}
