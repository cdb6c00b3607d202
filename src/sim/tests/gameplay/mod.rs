//! What scripts can do in the live world. Each scene is played round (64, 64): in the middle of one zone, on a corner
//! of four zones, and with those four on different nodes.

mod abilities;
mod effects;
mod equivalence;
mod factions;
mod hooks;
mod objects;
mod pets;
mod properties;
mod routes;
pub(super) mod scene;
mod translations;
mod windows;
