//! A crash at every moment of the things that must happen whole or not at all.

use super::arena::{PLAIN, arena, scripted};
use super::trades::{acceptance, bargain, is_made};
use super::{Stage, Weather, point};
use crate::audit::Books;
use crate::client::Request;
use crate::content::Content;
use crate::store::memory::{Failure, Memory};
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::refused::Reason;

const SLOW_DISK: Weather = Weather { delay_ms: 40, mishap: 0.0, store_delay_ms: 150, store_is_down: false };

fn lair() -> Content {
    arena(PLAIN, &[("boss", [64.5, 30.0])])
}

#[test]
fn a_bosss_loot_experience_and_respawn_time_all_survive_a_crash_or_none_does() {
    let mut outcomes = Vec::new();
    for (ticks, crash) in (20..36).flat_map(|ticks| (0..4).map(move |crash| (ticks, crash))) {
        let mut stage = Stage::new(lair());
        let mut ada = stage.join("Ada", [63.5, 30.0]);
        stage.post.weather = SLOW_DISK;
        stage.play(ada, Request::auto_attack(Primary, stage[ada].named("boss").id), ticks);
        let was_told = stage[ada].named("boss").is_dead();
        match crash {
            0 => stage.zones.clear(),
            1 => {}
            2 => stage.disk.fail_next_commit(Failure::BeforeWriting),
            _ => stage.disk.fail_next_commit(Failure::AfterWriting),
        }
        if crash > 0 {
            stage.until(|stage| crash == 1 || stage.has_failed);
            let secret = stage[ada].secret();
            stage = stage.restarted(lair());
            ada = stage.rejoin("Ada", &secret);
        }
        stage.post.weather = Weather::default();
        stage.ticks(50);

        let is_gone = stage[ada].sees("boss").is_none();
        let loot = ["crown", "coin"].map(|item| stage[ada].pile(item).is_some());
        assert_eq!((loot, stage[ada].view.sheet().experience), ([is_gone; 2], if is_gone { 300 } else { 0 }));
        assert!(is_gone || !was_told, "a kill that was shown is lost");
        outcomes.push(is_gone);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_dead_boss_stays_dead_until_its_time_through_a_restart() {
    let mut stage = Stage::new(lair());
    let ada = stage.join("Ada", [63.5, 30.0]);
    stage.slay(ada, "boss");
    let mut restarted = stage.restarted(lair());
    let back = restarted.rejoin("Ada", &stage[ada].secret());
    restarted.until(|stage| stage[back].sees("boss").is_some());
    assert_eq!(restarted.now_ms - stage.now_ms, 24_900);
}

/// Pitfall 1.
#[test]
fn a_trade_is_whole_or_nothing_whenever_its_zones_or_the_server_crash() {
    let mut outcomes = Vec::new();
    for (ticks, kills_server) in (0..10).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let (mut stage, mut ada, mut bob) = bargain(ticks.into());
        stage.post.weather = SLOW_DISK;
        stage.play(ada, acceptance(&stage, ada), 0);
        stage.play(bob, acceptance(&stage, bob), ticks);
        let was_told = [ada, bob].iter().any(|who| stage[*who].answers() == [Ok(())]);
        if kills_server {
            let secrets = [ada, bob].map(|who| stage[who].secret());
            stage = stage.restarted(arena(PLAIN, &[]));
            (ada, bob) = (stage.rejoin("Ada", &secrets[0]), stage.rejoin("Bob", &secrets[1]));
        } else {
            stage.zones.clear();
            stage.ticks(60);
            assert_eq!([ada, bob].map(|who| stage[who].answers()), [[Ok(())]; 2], "after {ticks} ticks");
        }
        assert!(is_made(&stage, ada, bob) || !was_told);
        outcomes.push(is_made(&stage, ada, bob));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_lost_zone_is_back_within_a_second_and_a_command_under_way_counts_once() {
    for ticks in 0..6 {
        let mut stage = Stage::on(lair(), Memory::default(), ticks.into());
        let ada = stage.join("Ada", [63.5, 30.0]);
        stage.post.weather = SLOW_DISK;
        stage.play(ada, Request::Drop(stage[ada].stack("coin").portion(10)), ticks);
        stage.post.weather = Weather::default();
        stage.zones.clear();
        stage.play(ada, Request::say("Back"), 10);

        assert_eq!((stage[ada].heard(), stage[ada].goodbye()), (vec!["Back"], None));
        assert_eq!((stage[ada].answers(), stage[ada].count("coin")), (vec![Ok(())], 90));
        assert_eq!(stage[ada].view.entities().filter(|it| it.pile.is_some()).count(), 1);
        assert!(stage[ada].sees("boss").is_some());
    }
}

#[test]
fn while_the_store_is_down_nothing_is_confirmed_and_players_still_move() {
    let mut stage = Stage::new(lair());
    let ada = stage.join("Ada", [50.0, 30.0]);
    stage.post.weather.store_is_down = true;
    let destroy = Request::Destroy(stage[ada].stack("coin").portion(1));
    [destroy.clone(), destroy, Request::GoTo(point(40.0, 30.0))]
        .into_iter()
        .for_each(|it| stage[ada].send(it));
    stage.ticks(40);
    assert_eq!(
        (stage[ada].answers(), stage[ada].count("coin"), stage[ada].at().x),
        (vec![Err(Reason::Busy)], 100, 40.0)
    );

    stage.post.weather.store_is_down = false;
    stage.ticks(5);
    assert_eq!((stage[ada].answers().len(), stage[ada].count("coin")), (2, 99));
}

/// Pitfall 12. The stage itself checks that no two zones ever own the player.
#[test]
fn crossing_dropping_dying_respawning_and_disconnecting_within_a_few_ticks_applies_each_input_once() {
    for seed in 0..60 {
        let mut stage = Stage::on(arena(PLAIN, &[]), Memory::default(), seed);
        let (ada, killer) = (stage.join("Ada", [63.0, 63.0]), stage.join("Killer", [66.0, 60.0]));
        stage.wield(killer, "bow");
        stage.ticks(30);
        stage.post.weather =
            Weather { delay_ms: seed % 4 * 30, mishap: (seed % 2) as f32 * 0.05, ..Weather::default() };
        stage.play(killer, Request::act(Tertiary, stage[ada].id()), seed as u32 % 6);
        stage.play(ada, Request::Drop(stage[ada].stack("coin").portion(10)), 0);
        [(68.5, 63.0), (67.0, 68.5)]
            .into_iter()
            .for_each(|(x, z)| stage.play(ada, Request::MoveTo(point(x, z)), 1));
        stage.until(|stage| stage[ada].me().is_dead());
        stage[ada].send(Request::Respawn(true));
        stage.play(ada, Request::Destroy(stage[ada].stack("coin").portion(1)), 0);
        stage.leave(ada);
        stage.post.weather = Weather::default();

        let back = stage.rejoin("Ada", &stage[ada].secret());
        let coins = Books::on(stage.disk.clone()).audit().unwrap().totals["coin"];
        assert!(stage[back].hp() == 100 && stage[back].at().x >= 104.0, "seed {seed}");
        assert_eq!((coins.destroyed, stage[back].count("coin") + coins.on_ground), (1, 99), "seed {seed}");
        assert!(coins.on_ground <= 10, "seed {seed}");
    }
}

#[test]
fn a_dead_boss_is_back_sooner_if_its_world_has_shortened_the_wait() {
    let mut stage = Stage::new(arena("corpse_s = 600", &[("boss", [64.5, 30.0])]));
    let ada = stage.join("Ada", [63.5, 30.0]);
    stage.slay(ada, "boss");
    let mut restarted = stage.restarted(lair());
    let back = restarted.rejoin("Ada", &stage[ada].secret());
    restarted.ticks(255);
    assert!(restarted[back].sees("boss").is_some());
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
        let mut stage = Stage::new(scripted(scroll, &[]));
        let ada = stage.join("Ada", [30.0, 30.0]);
        let before = stage[ada].count(item);
        stage.post.weather = SLOW_DISK;
        stage.play(ada, Request::Consume(stage[ada].stack(item).id), ticks);

        let mut restarted = stage.restarted(scripted(scroll, &[]));
        let back = restarted.rejoin("Ada", &stage[ada].secret());
        let is_used = restarted[back].count(item) < before;
        let effects = &restarted[back].me().vitals.as_ref().unwrap().effects;
        assert_eq!(effects.len(), usize::from(is_used), "{item} after {ticks} ticks");
        assert_eq!(restarted[back].at().x == 40.0, is_used && item == "arrow");
        outcomes.push(is_used);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_potions_healing_is_stored_with_its_use() {
    let world = || scripted("on.player_damage(function() return 60 end)", &[("wolf", [30.0, 30.0])]);
    let mut stage = Stage::new(world());
    let ada = stage.join("Ada", [31.0, 30.0]);
    stage.until(|stage| stage[ada].hp() == 40);
    stage.ask(ada, Request::Consume(stage[ada].stack("potion").id)).unwrap();

    let mut restarted = stage.restarted(world());
    let back = restarted.rejoin("Ada", &stage[ada].secret());
    assert_eq!((restarted[back].count("potion"), restarted[back].hp()), (2, 70));
}
