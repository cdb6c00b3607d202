//! Instances, as players, scripts and operators meet them.

mod cluster;
mod lifecycle;
mod overflow;
mod scripts;

use glam::Vec2;

use crate::client::Request;
use crate::content::Content;
use crate::sim::arena::{self, DETERMINISTIC_COMBAT, Files};
use crate::sim::{ClientId, TestWorld, gameplay_arena, instance_arena, point};
use crate::wire::refused::Reason;

const START: [f32; 2] = [15.0, 15.0];
const CRYPT_WARP: [f32; 2] = [11.0, 11.0];
const HOME_WARP: [f32; 2] = [11.0, 21.0];
const CRYPT_EXIT: Vec2 = Vec2::new(15.0, 11.0);

fn files(script: &str) -> Files {
    let world = arena::world_toml(40, DETERMINISTIC_COMBAT).replace("leash_m = 16", "leash_m = 12");
    let mut files = arena::arena_files(&world, 96, &[], &[], 20.0, script);
    gameplay_arena::extend(&mut files, &[], 20.0, gameplay_arena::RULES);
    instance_arena::extend(&mut files);
    files
}

fn content(script: &str) -> Content {
    arena::load(&files(script))
}

/// The world with one piece of `world.toml` replaced.
fn edited(old: &str, new: &str) -> Files {
    let mut files = files("");
    let world = files.get_mut("world.toml").unwrap();
    assert!(world.contains(old), "world.toml has no {old}");
    *world = world.replacen(old, new, 1);
    files
}

/// Plays a test on a single server and on a cluster.
fn play(script: &str, test: impl Fn(&mut TestWorld)) {
    test(&mut TestWorld::new(content(script)));
    let mut cluster = TestWorld::cluster(content(script), 0);
    // A cluster whose nodes have just joined waits for zones that may be on their way, and for every zone to save.
    cluster.ticks(60);
    test(&mut cluster);
}

impl TestWorld {
    /// The map that a client is on, and the key of its instance after a slash.
    fn location(&self, client: ClientId) -> String {
        let view = &self[client].view;
        let map = &view.world().unwrap().map.as_ref().unwrap().id;
        view.instance().map_or(map.clone(), |key| format!("{map}/{key}"))
    }

    /// Walks towards a warp, and waits until the player is on another map.
    fn take_warp(&mut self, client: ClientId, [x, z]: [f32; 2]) {
        let before = self.location(client);
        self[client].send(Request::GoTo(point(x, z)));
        self.until(|sim| sim.location(client) != before);
        self.ticks(6);
    }

    fn join_in_crypt(&mut self, name: &str, key: &str) -> ClientId {
        let client = self.join(name, START);
        self.command(client, &format!("/enter {key}"));
        self.find(client, "boss");
        client
    }

    fn form_party(&mut self, leader: ClientId, member: ClientId) {
        let [leader_name, member_name] = [leader, member].map(|client| self[client].me().name.clone());
        self.send_and_tick(leader, Request::Invite(member_name), 3);
        self.send_and_tick(member, Request::JoinParty(leader_name), 5);
    }

    fn open_keys(&self, map: &str) -> Vec<String> {
        self.instances(map).into_iter().map(|instance| instance.key).collect()
    }

    fn sees(&self, client: ClientId, name: &str) -> bool {
        self[client].view.named(name).is_some()
    }
}

#[test]
fn a_warp_takes_a_party_to_one_instance_and_a_stranger_to_another() {
    play("", |sim| {
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, START));
        sim.form_party(ada, bob);
        for client in [ada, bob, cy] {
            sim.take_warp(client, CRYPT_WARP);
        }
        assert!(
            sim.location(ada).starts_with("crypt/party:") && sim.location(cy).starts_with("crypt/player:")
        );
        assert_eq!(sim.location(ada), sim.location(bob));
        assert_eq!([sim.sees(ada, "Bob"), sim.sees(ada, "Cy"), sim.sees(cy, "Ada")], [true, false, false]);
        assert_eq!(sim[cy].screen_messages(), ["It is dark."]);
    });
}

#[test]
fn nothing_leaks_between_two_instances() {
    play("", |sim| {
        let ada = sim.join_in_crypt("Ada", "one");
        let bob = sim.join_in_crypt("Bob", "two");
        let adas_boss = sim[ada].entity_named("boss").id;
        assert_ne!(adas_boss, sim[bob].entity_named("boss").id);
        let adas_id = sim[ada].id();
        for target in [adas_boss, adas_id] {
            assert_eq!(sim.send_and_wait(bob, Request::cast("fireball", target)), Err(Reason::UnknownTarget));
        }

        sim.send_and_tick(ada, Request::say("anyone?"), 3);
        sim.interact(ada, "door").unwrap();
        sim.interact(ada, "vein").unwrap();
        sim.attack_until_dead(ada, "boss");
        sim.until(|sim| sim[ada].pile("crown").is_some());
        let crown = sim[ada].pile("crown").unwrap().id;

        let is_blocking =
            |sim: &TestWorld, client| sim[client].entity_named("door").vitals.as_ref().unwrap().is_blocking;
        assert_eq!([is_blocking(sim, ada), is_blocking(sim, bob)], [false, true]);
        assert_eq!([sim.sees(ada, "vein"), sim.sees(bob, "vein")], [false, true]);
        assert!(sim[bob].pile("crown").is_none() && sim[bob].chat_lines().is_empty());
        assert_eq!(sim.health_of(bob, "boss"), 30);
        assert_eq!(sim.send_and_wait(bob, Request::PickUp(crown)), Err(Reason::NoSuchItem));

        // The same life of the same spawn pays in each instance, with stacks of its own.
        sim.attack_until_dead(bob, "boss");
        sim.until(|sim| sim[bob].pile("crown").is_some());
        assert_eq!(sim.audit_reader().audit().unwrap().totals["crown"].on_ground, 2);
    });
}

#[test]
fn a_warp_between_instanced_maps_keeps_the_key_unless_it_names_another() {
    play("", |sim| {
        let ada = sim.join_in_crypt("Ada", "one");
        sim.take_warp(ada, [38.0, 21.0]);
        assert_eq!(sim.location(ada), "cellar/one");

        let bob = sim.join_in_crypt("Bob", "one");
        sim.take_warp(bob, [46.0, 21.0]);
        assert!(sim.location(bob).starts_with("home/player:"));
    });
}

#[test]
fn a_limit_refuses_a_warp_and_takes_no_price() {
    for limits in ["instances = 1", "instances_per_account = 1"] {
        let mut sim =
            TestWorld::new(arena::load(&edited("warps =", &format!("limits = {{ {limits} }}\nwarps ="))));
        let ada = sim.join_in_crypt("Ada", "one");
        assert_eq!(sim.send_and_wait(ada, Request::say("/enter two")), Err(Reason::ScriptFailed));
        assert_eq!((sim.location(ada), sim[ada].count("coin")), ("crypt/one".into(), 99));

        sim[ada].send(Request::GoTo(point(38.0, 21.0)));
        sim.until(|sim| sim[ada].refusals().contains(&Reason::TooManyInstances));
        assert!(sim[ada].has_received("limit of 1"));

        let bob = sim.join_in_crypt("Bob", "one");
        let answer = sim.send_and_wait(bob, Request::say("/enter two"));
        assert_eq!(answer.is_ok(), limits.contains("per_account"));
    }
}

#[test]
fn mistakes_in_the_files_are_named() {
    for (old, new, message) in [
        ("empty_s = 3", "empty_s = 0", "empty_s"),
        ("persistent = true", "persistent = true, empty_s = 9", "never closes by itself"),
        ("overflow_at = 2", "overflow_at = 2, instanced = true", "and not both"),
        ("overflow_at = 2", "overflow_at = 2, persistent = true", "are for a map with `instanced = true`"),
        ("overflow_at = 2, ", "", "`empty_s` is for a map with"),
        ("exit = { map = 'field'", "exit = { map = 'crypt'", "must lead to a map that is not instanced"),
        ("exit = { map = 'field'", "exit = { map = 'feld'", "feld"),
        ("at = [20, 20] }", "at = [2000, 20] }", "there is no ground"),
        ("instance = 'player'", "instance = 'guild'", "and not \"guild\""),
        ("instance = 'player'", "instance = 'party'", "could never come back"),
        (", instance = \"player\"", "", "say which instance"),
        ("instance = 'player'", "instance = 'same'", "no key to keep"),
        ("to_map = 'town'", "to_map = 'town', instance = 'party'", "lacks `instanced = true`"),
        (
            "map = \"field\", area = [[104, 104], [106, 106]]",
            "map = 'home'",
            "cannot start on an instanced map",
        ),
        ("instanced = true, empty_s = 3", "instanced = false", "map with instances"),
    ] {
        let files = edited(old, new);
        let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let error =
            Content::from_files(&files).err().unwrap_or_else(|| panic!("{new} is accepted")).to_string();
        assert!(error.lines().next().unwrap().contains(message), "{new}: {error}");
    }
}

#[test]
fn a_player_sees_its_new_instance_in_the_tick_after_its_request() {
    let mut sim = TestWorld::new(content(""));
    for name in ["Ada", "Bob"] {
        let client = sim.join(name, START);
        sim.send_and_tick(client, Request::say("/enter one"), 2);
        assert_eq!((sim.location(client), sim.sees(client, "boss")), ("crypt/one".into(), true));
    }
}
