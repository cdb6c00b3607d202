//! The fixture of the gameplay tests.

use crate::client::Request;
use crate::cluster::ClusterChange;
use crate::content::Content;
use crate::sim::arena::{self, DETERMINISTIC_COMBAT, Files};
use crate::sim::{ClientId, TestWorld, gameplay_arena};
use crate::wire::refused::Reason;

/// Four points, each 1.4 m from the corner at (64, 64), and in a zone of its own.
pub const SOUTH_WEST: [f32; 2] = [63.0, 63.0];
pub const SOUTH_EAST: [f32; 2] = [65.0, 63.0];
pub const NORTH_WEST: [f32; 2] = [63.0, 65.0];
pub const NORTH_EAST: [f32; 2] = [65.0, 65.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    OneZone,
    Corner,
    Cluster,
}

/// The arena with [`gameplay_arena::RULES`], and what a test adds to it.
#[derive(Default)]
pub struct Scene<'a> {
    pub spawns: &'a [(&'a str, [f32; 2])],
    pub script: &'a str,
    /// More of `world.toml`.
    pub world: &'a str,
    pub files: &'a [(&'static str, &'a str)],
    /// Whether players can fight only if their factions or an area say so.
    pub is_peaceful: bool,
}

impl Scene<'_> {
    pub fn content(&self, layout: Layout) -> Content {
        let zone_m = if layout == Layout::OneZone { 192 } else { 64 };
        let combat = DETERMINISTIC_COMBAT.replace("true", &(!self.is_peaceful).to_string());
        let world = format!("{}\n{}", arena::world_toml(zone_m, &combat), self.world);
        let mut files: Files = arena::arena_files(&world, 96, &[], &[], 20.0, self.script);
        gameplay_arena::extend(&mut files, self.spawns, 20.0, gameplay_arena::RULES);
        files.extend(self.files.iter().map(|(path, text)| (*path, text.to_string())));
        arena::load(&files)
    }

    pub fn start(&self, layout: Layout) -> TestWorld {
        if layout != Layout::Cluster {
            return TestWorld::new(self.content(layout));
        }
        let mut sim = TestWorld::cluster(self.content(layout), 0);
        let zones: Vec<_> = sim.nodes().cluster_map.zones.keys().copied().collect();
        for zone in zones {
            let node = ["a", "b"][(zone.column + zone.row) as usize % 2];
            sim.change_cluster_map(&ClusterChange::Move(zone, node.parse().ok())).unwrap();
        }
        sim
    }

    /// Plays the scene in each layout.
    pub fn play(&self, test: impl Fn(&mut TestWorld)) {
        for layout in [Layout::OneZone, Layout::Corner, Layout::Cluster] {
            println!("{layout:?}");
            test(&mut self.start(layout));
        }
    }

    /// Kills the server of [`Layout::Corner`], starts it again, and logs one player back in.
    pub fn crash(&self, sim: &mut TestWorld, client: ClientId) -> ClientId {
        let name = sim[client].me().name.clone();
        let secret = sim[client].secret();
        *sim = sim.restarted(self.content(Layout::Corner));
        let client = sim.log_in_again(&name, &secret);
        sim.ticks(5);
        client
    }
}

impl TestWorld {
    /// Waits until the player sees the named entity, and returns its id.
    #[track_caller]
    pub fn find(&mut self, client: ClientId, name: &str) -> i32 {
        self.until(|sim| sim[client].view.named(name).is_some());
        self[client].entity_named(name).id
    }

    /// Says a script's command, and lets its effects arrive.
    #[track_caller]
    pub fn command(&mut self, client: ClientId, line: &str) {
        self.send_and_wait(client, Request::say(line)).unwrap();
        self.ticks(4);
    }

    /// Uses an ability on the named entity, and waits for two seconds.
    #[track_caller]
    pub fn cast(&mut self, client: ClientId, ability: &str, name: &str) {
        let target = self.find(client, name);
        self.send_and_tick(client, Request::cast(ability, target), 20);
    }

    /// Uses the named object, or talks to the named NPC.
    #[track_caller]
    pub fn interact(&mut self, client: ClientId, name: &str) -> Result<(), Reason> {
        let target = self.find(client, name);
        let answer = self.send_and_wait(client, Request::talk(target, ""));
        self.ticks(4);
        answer
    }

    /// Logs the player out and in again.
    pub fn relog(&mut self, client: ClientId) -> ClientId {
        let name = self[client].me().name.clone();
        self.leave(client);
        let client = self.log_in_again(&name, &self[client].secret());
        self.ticks(5);
        client
    }

    /// The health of the named entity, as the player sees it.
    #[track_caller]
    pub fn health_of(&self, client: ClientId, name: &str) -> u32 {
        self[client].entity_named(name).resource("hp")
    }
}
