//! A crash at every moment of the things that must happen whole or not at all.

use super::trades::{accept_request, is_trade_done, offered_trade};
use crate::audit::AuditReader;
use crate::client::Request;
use crate::content::Content;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_script};
use crate::sim::{NetworkFaults, TestWorld, point};
use crate::store::memory::{CommitFailure, MemoryBackend};
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::refused::Reason;

const SLOW_DISK: NetworkFaults =
    NetworkFaults { delay_ms: 40, loss_rate: 0.0, store_delay_ms: 150, store_is_down: false };

fn boss_arena() -> Content {
    arena(DETERMINISTIC_COMBAT, &[("boss", [64.5, 30.0])])
}

#[test]
fn a_bosss_loot_experience_and_respawn_time_all_survive_a_crash_or_none_does() {
    let mut outcomes = Vec::new();
    for (ticks, crash) in (20..36).flat_map(|ticks| (0..4).map(move |crash| (ticks, crash))) {
        let mut sim = TestWorld::new(boss_arena());
        let mut ada = sim.join("Ada", [63.5, 30.0]);
        sim.network.faults = SLOW_DISK;
        sim.send_and_tick(ada, Request::auto_attack(Primary, sim[ada].entity_named("boss").id), ticks);
        let was_confirmed = sim[ada].entity_named("boss").is_dead();
        match crash {
            0 => sim.zones.clear(),
            1 => {}
            2 => sim.disk.fail_next_commit(CommitFailure::BeforeWriting),
            _ => sim.disk.fail_next_commit(CommitFailure::AfterWriting),
        }
        if crash > 0 {
            sim.until(|sim| crash == 1 || sim.store_has_failed);
            let secret = sim[ada].secret();
            sim = sim.restarted(boss_arena());
            ada = sim.log_in_again("Ada", &secret);
        }
        sim.network.faults = NetworkFaults::default();
        sim.ticks(50);

        let is_gone = sim[ada].position_of("boss").is_none();
        let loot = ["crown", "coin"].map(|item| sim[ada].pile(item).is_some());
        assert_eq!((loot, sim[ada].view.sheet().experience), ([is_gone; 2], if is_gone { 300 } else { 0 }));
        assert!(is_gone || !was_confirmed, "a kill that was shown is lost");
        outcomes.push(is_gone);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_dead_boss_stays_dead_until_its_time_through_a_restart() {
    let mut sim = TestWorld::new(boss_arena());
    let ada = sim.join("Ada", [63.5, 30.0]);
    sim.attack_until_dead(ada, "boss");
    let mut restarted = sim.restarted(boss_arena());
    let back = restarted.log_in_again("Ada", &sim[ada].secret());
    restarted.until(|sim| sim[back].position_of("boss").is_some());
    assert_eq!(restarted.now_ms - sim.now_ms, 24_900);
}

#[test]
fn a_trade_is_whole_or_nothing_whenever_its_zones_or_the_server_crash() {
    let mut outcomes = Vec::new();
    for (ticks, kills_server) in (0..10).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let (mut sim, mut ada, mut bob) = offered_trade(ticks.into());
        sim.network.faults = SLOW_DISK;
        sim.send_and_tick(ada, accept_request(&sim, ada), 0);
        sim.send_and_tick(bob, accept_request(&sim, bob), ticks);
        let was_confirmed = [ada, bob].iter().any(|client| sim[*client].answers() == [Ok(())]);
        if kills_server {
            let secrets = [ada, bob].map(|client| sim[client].secret());
            sim = sim.restarted(arena(DETERMINISTIC_COMBAT, &[]));
            ada = sim.log_in_again("Ada", &secrets[0]);
            bob = sim.log_in_again("Bob", &secrets[1]);
        } else {
            sim.zones.clear();
            sim.ticks(60);
            assert_eq!([ada, bob].map(|client| sim[client].answers()), [[Ok(())]; 2], "after {ticks} ticks");
        }
        assert!(is_trade_done(&sim, ada, bob) || !was_confirmed);
        outcomes.push(is_trade_done(&sim, ada, bob));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_lost_zone_is_back_within_a_second_and_a_command_under_way_counts_once() {
    for ticks in 0..6 {
        let mut sim = TestWorld::with_disk(boss_arena(), MemoryBackend::default(), ticks.into());
        let ada = sim.join("Ada", [63.5, 30.0]);
        sim.network.faults = SLOW_DISK;
        sim.send_and_tick(ada, Request::Drop(sim[ada].stack("coin").portion(10)), ticks);
        sim.network.faults = NetworkFaults::default();
        sim.zones.clear();
        sim.send_and_tick(ada, Request::say("Back"), 10);

        assert_eq!((sim[ada].chat_lines(), sim[ada].disconnect_reason()), (vec!["Back"], None));
        assert_eq!((sim[ada].answers(), sim[ada].count("coin")), (vec![Ok(())], 90));
        assert_eq!(sim[ada].view.entities().filter(|it| it.pile.is_some()).count(), 1);
        assert!(sim[ada].position_of("boss").is_some());
    }
}

#[test]
fn while_the_store_is_down_nothing_is_confirmed_and_players_still_move() {
    let mut sim = TestWorld::new(boss_arena());
    let ada = sim.join("Ada", [50.0, 30.0]);
    sim.network.faults.store_is_down = true;
    let destroy = Request::Destroy(sim[ada].stack("coin").portion(1));
    for request in [destroy.clone(), destroy, Request::GoTo(point(40.0, 30.0))] {
        sim[ada].send(request);
    }
    sim.ticks(40);
    assert_eq!(
        (sim[ada].answers(), sim[ada].count("coin"), sim[ada].position_xz().x),
        (vec![Err(Reason::Busy)], 100, 40.0)
    );

    sim.network.faults.store_is_down = false;
    sim.ticks(5);
    assert_eq!((sim[ada].answers().len(), sim[ada].count("coin")), (2, 99));
}

/// The harness itself checks that no two zones ever own the player.
#[test]
fn crossing_dropping_dying_respawning_and_disconnecting_within_a_few_ticks_applies_each_input_once() {
    for seed in 0..60 {
        let mut sim = TestWorld::with_disk(arena(DETERMINISTIC_COMBAT, &[]), MemoryBackend::default(), seed);
        let ada = sim.join("Ada", [63.0, 63.0]);
        let killer = sim.join("Killer", [66.0, 60.0]);
        sim.equip_item(killer, "bow");
        sim.ticks(30);
        sim.network.faults = NetworkFaults {
            delay_ms: seed % 4 * 30,
            loss_rate: (seed % 2) as f32 * 0.05,
            ..NetworkFaults::default()
        };
        sim.send_and_tick(killer, Request::act(Tertiary, sim[ada].id()), seed as u32 % 6);
        sim.send_and_tick(ada, Request::Drop(sim[ada].stack("coin").portion(10)), 0);
        for (x, z) in [(68.5, 63.0), (67.0, 68.5)] {
            sim.send_and_tick(ada, Request::MoveTo(point(x, z)), 1);
        }
        sim.until(|sim| sim[ada].me().is_dead());
        sim[ada].send(Request::Respawn(true));
        sim.send_and_tick(ada, Request::Destroy(sim[ada].stack("coin").portion(1)), 0);
        sim.leave(ada);
        sim.network.faults = NetworkFaults::default();

        let back = sim.log_in_again("Ada", &sim[ada].secret());
        let coins = AuditReader::from_source(sim.disk.clone()).audit().unwrap().totals["coin"];
        assert!(sim[back].hp() == 100 && sim[back].position_xz().x >= 104.0, "seed {seed}");
        assert_eq!((coins.destroyed, sim[back].count("coin") + coins.on_ground), (1, 99), "seed {seed}");
        assert!(coins.on_ground <= 10, "seed {seed}");
    }
}

#[test]
fn a_dead_boss_is_back_sooner_if_its_world_has_shortened_the_wait() {
    let mut sim = TestWorld::new(arena("corpse_s = 600", &[("boss", [64.5, 30.0])]));
    let ada = sim.join("Ada", [63.5, 30.0]);
    sim.attack_until_dead(ada, "boss");
    let mut restarted = sim.restarted(boss_arena());
    let back = restarted.log_in_again("Ada", &sim[ada].secret());
    restarted.ticks(255);
    assert!(restarted[back].position_of("boss").is_some());
}

#[test]
fn a_potion_or_a_scroll_is_never_gone_without_its_effect() {
    let scroll = r#"on.use("arrow", function(player)
        player:take("arrow")
        player:afflict("might")
        player:teleport("field", 40, 30)
    end)"#;
    let mut outcomes = Vec::new();
    for (item, ticks) in
        ["potion", "arrow"].into_iter().flat_map(|item| (0..7).map(move |ticks| (item, ticks)))
    {
        let mut sim = TestWorld::new(arena_with_script(scroll, &[]));
        let ada = sim.join("Ada", [30.0, 30.0]);
        let before = sim[ada].count(item);
        sim.network.faults = SLOW_DISK;
        sim.send_and_tick(ada, Request::Consume(sim[ada].stack(item).id), ticks);

        let mut restarted = sim.restarted(arena_with_script(scroll, &[]));
        let back = restarted.log_in_again("Ada", &sim[ada].secret());
        let is_used = restarted[back].count(item) < before;
        let effects = &restarted[back].me().vitals.as_ref().unwrap().effects;
        assert_eq!(effects.len(), usize::from(is_used), "{item} after {ticks} ticks");
        assert_eq!(restarted[back].position_xz().x == 40.0, is_used && item == "arrow");
        outcomes.push(is_used);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_potions_healing_is_stored_with_its_use() {
    let world = || arena_with_script("on.player_damage(function() return 60 end)", &[("wolf", [30.0, 30.0])]);
    let mut sim = TestWorld::new(world());
    let ada = sim.join("Ada", [31.0, 30.0]);
    sim.until(|sim| sim[ada].hp() == 40);
    sim.send_and_wait(ada, Request::Consume(sim[ada].stack("potion").id)).unwrap();

    let mut restarted = sim.restarted(world());
    let back = restarted.log_in_again("Ada", &sim[ada].secret());
    assert_eq!((restarted[back].count("potion"), restarted[back].hp()), (2, 70));
}
