//! A small world for one rule at a time: a test gives the actions of the player's weapon, and one NPC.

use crate::client::Request;
use crate::content::Content;
use crate::sim::arena::DETERMINISTIC_COMBAT;
use crate::sim::{ClientId, TestWorld};
use crate::wire::Entity;

pub const EFFECTS: &str = r#"
    { id = "poison", duration_s = 5, damage = 3 },
    { id = "doom", duration_s = 1, damage = 9999 },
    { id = "stun", duration_s = 3, stuns = true },
    { id = "root", duration_s = 3, speed = 0 },
    { id = "might", duration_s = 10, stats = { attack = 10 } },
"#;

/// `/self EFFECT` afflicts the player, and `/other EFFECT` and `/mend` act on its target.
pub const COMMANDS: &str = r#"
    on.command("self", function(player, effects)
        for effect in effects:gmatch("%S+") do player:afflict(effect) end
    end)
    on.command("other", function(player, effect) player.target:afflict(effect) end)
    on.command("mend", function(player) player.target:restore("hp", 5) end)
"#;

/// The parts of a test world. Each field is TOML, except `script`. The zones meet at X = 64, and the safe area is (60, 60) to (63, 70).
#[derive(Clone, Copy)]
pub struct CombatFixture<'a> {
    pub combat: &'a str,
    pub player_stats: &'a str,
    pub player_weapon: &'a str,
    /// Effects to add to [`EFFECTS`].
    pub effects: &'a str,
    /// The keys of the NPC "ogre", and of its weapon.
    pub ogre_toml: &'a str,
    pub ogre_weapon: &'a str,
    pub ogre_position: Option<[f32; 2]>,
    /// Script to add to [`COMMANDS`].
    pub script: &'a str,
}

pub const DEFAULT_FIXTURE: CombatFixture<'static> = CombatFixture {
    combat: DETERMINISTIC_COMBAT,
    player_stats: "attack = 10, attack_speed = 60",
    player_weapon: "",
    effects: "",
    ogre_toml: "",
    ogre_weapon: "",
    ogre_position: None,
    script: "",
};

impl CombatFixture<'_> {
    pub fn content(self) -> Content {
        let Self {
            combat,
            player_stats,
            player_weapon,
            effects,
            ogre_toml,
            ogre_weapon,
            ogre_position,
            script,
        } = self;
        let world = format!(
            "name = 'Combat'
            maps = [{{ id = 'field', flat = [128, 128] }}]
            settings = {{ zone_size_m = 64, view_radius_m = 20, leash_m = 16 }}
            combat = {{ {combat} }}
            items = {{ ground_s = 20 }}
            start = {{ map = 'field', area = [[61, 65], [61, 65]] }}
            safe_areas = [{{ map = 'field', area = [[60, 60], [63, 70]] }}]"
        );
        let classes = format!(
            "[[classes]]
            id = 'hero'
            resources = {{ hp = 100 }}
            stats = {{ {player_stats} }}
            items = [
                {{ item = 'weapon', worn = true }}, {{ item = 'potion', count = 5 }},
                {{ item = 'elixir' }}, {{ item = 'scroll' }},
            ]"
        );
        let items = format!(
            "effects = [{EFFECTS}{effects}]
            [[items]]
            id = 'potion'
            stack = 5
            use = {{ effect = 'might', cooldown_s = 4 }}
            [[items]]
            id = 'elixir'
            use = {{ cooldown_s = 600 }}
            [[items]]
            id = 'scroll'
            [[items]]
            id = 'weapon'
            slot = 'right_hand'
            {player_weapon}
            [[items]]
            id = 'club'
            slot = 'right_hand'
            {ogre_weapon}"
        );
        let npcs = format!(
            "[[npcs]]
            id = 'ogre'
            resources = {{ hp = 1000, mp = 10 }}
            stats = {{ attack = 1, attack_speed = 60 }}
            weapon = 'club'
            {ogre_toml}"
        );
        let spawn =
            ogre_position.map(|at| format!("{{ id = 'ogre', npc = 'ogre', map = 'field', at = {at:?} }}"));
        let files = [
            ("world.toml", &*world),
            ("classes.toml", &classes),
            ("items.toml", &items),
            ("npcs.toml", &npcs),
            ("spawns.toml", &format!("spawns = [{}]", spawn.unwrap_or_default())),
            ("scripts/combat.luau", &format!("local on = require('./marchland') {COMMANDS} {script}")),
        ];
        Content::from_files(&files).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The world, with Ada at a point.
    pub fn with_ada(self, at: [f32; 2]) -> (TestWorld, ClientId) {
        let mut sim = TestWorld::new(self.content());
        let ada = sim.join("Ada", at);
        (sim, ada)
    }
}

pub fn ogre(sim: &TestWorld, client: ClientId) -> &Entity {
    sim[client].entity_named("ogre")
}

pub fn active_effects(entity: &Entity) -> &[String] {
    &entity.vitals.as_ref().unwrap().effects
}

/// Says a command, and lets it take effect.
pub fn run_command(sim: &mut TestWorld, client: ClientId, line: &str) {
    sim.send_and_wait(client, Request::say(line)).unwrap();
    sim.ticks(3);
}

/// Says a command about the entity of this name.
pub fn run_command_on(sim: &mut TestWorld, client: ClientId, name: &str, line: &str) {
    let id = sim[client].entity_named(name).id;
    sim[client].send(Request::Target(id));
    run_command(sim, client, line);
}

/// Pauses the whole process.
pub fn pause_server(sim: &mut TestWorld, seconds: u64) {
    sim.now_ms += seconds * 1000;
}
