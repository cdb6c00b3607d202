//! How instances close, last, and come through crashes and reloads.

use super::*;
use crate::model::{AccountAdminCommand, Envelope, ToStore, ToZone};
use crate::store::memory::CommitFailure;

/// How long a store that has just started closes no instance.
const RECOVERY_S: u64 = 125;

impl TestWorld {
    fn wait_s(&mut self, seconds: u64) {
        self.pause(seconds * 1000);
        self.ticks(12);
    }

    fn restart_with(&mut self, content: Content, client: ClientId) -> ClientId {
        let name = self[client].me().name.clone();
        let secret = self[client].secret();
        *self = self.restarted(content);
        let client = self.log_in_again(&name, &secret);
        self.ticks(10);
        client
    }
}

#[test]
fn an_instance_closes_once_it_has_been_empty_for_its_time_and_leaves_nothing() {
    play("", |sim| {
        let ada = sim.join_in_crypt("Ada", "one");
        sim.attack_until_dead(ada, "boss");
        sim.interact(ada, "door").unwrap();
        sim.command(ada, "/plant");
        sim.ticks(60);
        assert_eq!(sim.open_keys("crypt"), ["one"]);
        assert!(sim.disk.instance_record_count() > 4);

        sim.command(ada, "/out");
        sim.ticks(20);
        sim.command(ada, "/enter one");
        assert!(sim.sees(ada, "crop"), "the instance closed early");
        sim.ticks(100);
        sim.command(ada, "/out");
        sim.ticks(20);
        assert_eq!(sim.open_keys("crypt"), ["one"], "coming back did not restart the timeout");
        sim.ticks(160);

        assert_eq!(sim.disk.instance_record_count(), 0);
        assert!(sim.zones.keys().all(|zone| zone.space.instance.is_none()));
        let audit = sim.audit_reader().audit().unwrap();
        assert_eq!((audit.faults.len(), audit.totals["crown"].destroyed), (0, 1));

        sim.command(ada, "/enter one");
        sim.find(ada, "boss");
        assert_eq!((sim.health_of(ada, "boss"), sim.sees(ada, "crop")), (30, false));
    });
}

#[test]
fn the_players_of_a_closed_instance_go_to_its_exit_or_log_in_there() {
    play("", |sim| {
        let [ada, bob] = ["Ada", "Bob"].map(|name| sim.join_in_crypt(name, "one"));
        let secret = sim[bob].secret();
        sim.leave(bob);
        sim.command(ada, "/close one");
        sim.until(|sim| sim.location(ada) == "field");
        // The key opens another instance, which is not the one that Bob was in.
        sim.join_in_crypt("Cy", "one");
        let bob = sim.log_in_again("Bob", &secret);
        for client in [ada, bob] {
            assert_eq!((sim.location(client), sim[client].position_xz()), ("field".into(), CRYPT_EXIT));
        }
    });
}

#[test]
fn a_zone_that_has_missed_the_closing_pays_nothing_and_finds_out() {
    let mut sim = TestWorld::new(content(""));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Zone(_, ToZone::Instance(_)));
    sim.command(ada, "/close one");
    let [boss, vein] = ["boss", "vein"].map(|name| sim[ada].entity_named(name).id);
    assert!(sim.send_and_wait(ada, Request::talk(vein, "")).is_err());
    let coins = sim[ada].stack("coin").portion(5);
    assert!(sim.send_and_wait(ada, Request::Drop(coins)).is_err());
    sim.send_and_tick(ada, Request::auto_attack(crate::wire::Button::Primary, boss), 100);
    assert_eq!((sim.disk.instance_record_count(), sim[ada].count("ore"), sim[ada].count("coin")), (0, 0, 99));
    assert!(!sim.audit_reader().audit().unwrap().totals.contains_key("crown"));

    sim.network.should_drop = |_| false;
    sim.until(|sim| sim.location(ada) == "field");
}

#[test]
fn after_a_crash_the_player_is_back_and_the_boss_is_still_dead() {
    let mut sim = TestWorld::new(content(""));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.attack_until_dead(ada, "boss");
    sim.interact(ada, "vein").unwrap();
    let secret = sim[ada].secret();

    // Neither the time that the server was down nor the first two minutes count towards `empty_s`.
    sim.pause(3_600_000);
    sim = sim.restarted(content(""));
    sim.ticks(12);
    sim.wait_s(100);
    let ada = sim.log_in_again("Ada", &secret);
    sim.find(ada, "door");
    assert_eq!(sim.location(ada), "crypt/one");
    assert_eq!([sim.sees(ada, "boss"), sim.sees(ada, "vein")], [false, false]);

    sim = sim.restarted(content(""));
    sim.ticks(12);
    sim.wait_s(RECOVERY_S);
    assert_eq!(sim.disk.instance_record_count(), 0);
}

#[test]
fn a_crash_in_the_commit_keeps_the_price_and_the_entry_together() {
    for (failure, location, coins) in
        [(CommitFailure::BeforeWriting, "field", 100), (CommitFailure::AfterWriting, "crypt/one", 99)]
    {
        let mut sim = TestWorld::new(content(""));
        let ada = sim.join("Ada", START);
        sim.network.should_drop = |envelope| matches!(envelope, Envelope::Store(ToStore::Transaction(_)));
        sim.send_and_tick(ada, Request::say("/enter one"), 3);
        sim.network.should_drop = |envelope| matches!(envelope, Envelope::Store(ToStore::Save { .. }));
        sim.disk.fail_next_commit(failure);
        sim.until(|sim| sim.store_has_failed);
        let ada = sim.restart_with(content(""), ada);
        assert_eq!((sim.location(ada), sim[ada].count("coin")), (location.into(), coins));
    }
}

#[test]
fn a_home_lasts_until_its_character_is_deleted() {
    let mut sim = TestWorld::new(content(""));
    let ada = sim.join("Ada", START);
    sim.take_warp(ada, HOME_WARP);
    sim.command(ada, "/plant");
    sim.command(ada, "/out");

    // Neither a map that stops being persistent nor one that is renamed loses its homes.
    let renamed = || {
        let mut files = edited(
            "id = 'home', flat = [20, 20], instanced = true, persistent = true",
            "id = 'house', was = ['home'], flat = [20, 20], instanced = true",
        );
        files
            .entry("world.toml")
            .and_modify(|world| *world = world.replace("to_map = 'home'", "to_map = 'house'"));
        arena::load(&files)
    };
    let ada = sim.restart_with(renamed(), ada);
    sim.wait_s(1000);
    sim.take_warp(ada, HOME_WARP);
    assert!(sim.sees(ada, "crop"));

    sim.account_admin_command("Ada", AccountAdminCommand::Delete);
    assert_eq!(sim.disk.instance_record_count(), 0);
}

#[test]
fn a_reload_reaches_open_instances_and_a_mistaken_one_loses_nothing() {
    let mut sim = TestWorld::new(content(""));
    let ada = sim.join("Ada", START);
    sim.take_warp(ada, HOME_WARP);
    sim.command(ada, "/plant");

    let mut with_rat = files("");
    with_rat
        .entry("spawns.toml")
        .and_modify(|it| *it = it.replacen('[', "[{ id = 'r', npc = 'rat', map = 'home', at = [9, 9] },", 1));
    sim.reload(arena::load(&with_rat));
    sim.find(ada, "rat");

    let mut plain =
        edited(", instanced = true, persistent = true, exit = { map = 'field', at = [20, 20] }", "");
    plain.entry("world.toml").and_modify(|world| {
        *world = world.replace(", instance = 'player'", "").replace(", instance = \"player\"", "")
    });
    sim.reload(arena::load(&plain));
    sim.until(|sim| sim.location(ada) == "home");
    sim.ticks(100);
    assert!(!sim.sees(ada, "crop"));

    sim.reload(content(""));
    sim.until(|sim| sim.location(ada) == "field");
    sim.take_warp(ada, HOME_WARP);
    assert!(sim.sees(ada, "crop"));
}

#[test]
fn a_party_that_forms_after_a_restart_does_not_get_an_earlier_partys_instance() {
    let mut sim = TestWorld::new(content(""));
    let mut locations = Vec::new();
    for names in [["Ada", "Bob"], ["Cy", "Di"]] {
        let [leader, member] = names.map(|name| sim.join(name, START));
        sim.form_party(leader, member);
        sim.take_warp(leader, CRYPT_WARP);
        locations.push(sim.location(leader));
        sim = sim.restarted(content(""));
    }
    assert_ne!(locations[0], locations[1]);
}

#[test]
fn a_floor_stays_open_while_its_players_are_on_another() {
    let mut sim = TestWorld::new(content(""));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.take_warp(ada, [38.0, 21.0]);
    sim.wait_s(1000);
    assert_eq!((sim.location(ada), sim.open_keys("crypt")), ("cellar/one".into(), vec!["one".into()]));
    sim.command(ada, "/out");
    sim.until(|sim| sim.disk.instance_record_count() == 0);
}

#[test]
fn a_player_that_is_teleported_out_and_straight_back_still_knows_its_instance() {
    let script = "on.command('bounce', function(player)
        player:teleport('field', 15, 15)
        player:teleport('crypt', 39.5, 39.5, 'one')
    end)";
    play(script, |sim| {
        let ada = sim.join_in_crypt("Ada", "one");
        sim.command(ada, "/bounce");
        sim.ticks(10);
        assert_eq!(sim.location(ada), "crypt/one");
    });
}
