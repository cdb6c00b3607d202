//! An open world server for online RPGs. The world is a grid of zones, each run by its own actor, and
//! players cannot tell where the borders are.
//!
//! - [`Content`] reads and checks a world directory, and [`import`] makes one, new or from another server's data.
//! - [`Server`] runs it, alone or as a node of a [`Cluster`], and an [`Operator`] changes it while it runs.
//! - [`client`] plays on a server, over the protocol whose messages are in [`wire`].
//! - [`audit`] and [`backup`] work on the data directory of a server that is stopped.
//! - [`sim`] runs a whole world on virtual time, for tests.
//! - [`Terrain`] finds paths.
//!
//! [`Vec2`], [`Vec3`], [`IpNet`] and [`prost`] are other crates', so use them from here. `docs/architecture.md` maps
//! the rest.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod actors;
mod admin;
mod auth;
pub mod client;
mod clock;
mod cluster;
mod content;
mod endpoint;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod jobs;
mod model;
mod nav;
mod net;
mod protocol;
mod rules;
mod script;
mod server;
mod session;
pub mod sim;
mod spelling;
mod store;
mod view;
mod web;
mod world_path;
mod zone;

pub use glam::{Vec2, Vec3};
pub use ipnet::IpNet;
pub use prost;

pub use self::admin::{Action, Backups, Impact, Operator, OperatorError, impact, missing_messages};
pub use self::content::{Content, Problem, Totals, WorldError, import, type_errors};
pub use self::endpoint::Endpoint;
pub use self::model::{Rect, Spawn};
pub use self::nav::{Budget, MapError, NoPath, Path, Terrain, Walk};
// For the tests that play that game's client. It is no part of the API.
pub use self::net::NetworkConditions;
#[doc(hidden)]
pub use self::protocol::l2unity::packets as l2unity;
pub use self::protocol::native::wire;
pub use self::script::standard_modules;
pub use self::server::{Addresses, Cluster, Config, Jwt, Listener, ServeError, Server, Tls};
pub use self::store::{StoreError, TOKEN_FILE, audit, backup};
