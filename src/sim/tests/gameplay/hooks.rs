//! The hooks for levels, gear, piles, trades, chat, respawning and logging out.

use super::scene::*;
use crate::client::Request;
use crate::wire::refused::Reason;
use crate::wire::{Hello, login_refused, notice};

#[test]
fn the_level_hook_runs_once_for_each_level() {
    let script = "
        on.command('grow', function(player) player:give_experience(1000) end)
        on.level(function(player, level) player:tell(`{level}`) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.command(ada, "/grow");
        sim.ticks(20);
        let levels: Vec<_> =
            (2..=sim[ada].me().build.as_ref().unwrap().level).map(|it| it.to_string()).collect();
        assert!(levels.len() > 1);
        assert_eq!(sim[ada].screen_messages(), levels);
        let ada = sim.relog(ada);
        assert_eq!(sim[ada].screen_messages(), [""; 0]);
    });
}

#[test]
fn a_hook_refuses_gear_with_its_reason() {
    let script = "
        on.equip('mail', function() return false, 'Too heavy' end)
        on.unequip('sword', function() return false end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let [mail, sword, staff] = ["mail", "sword", "staff"].map(|item| sim[ada].stack(item));
        for request in [
            Request::Equip(mail.id),
            Request::Unequip(sword.id.clone()),
            Request::Equip(staff.id),
            Request::Drop(sword.portion(1)),
            Request::Destroy(sword.portion(1)),
        ] {
            assert_eq!(sim.send_and_wait(ada, request), Err(Reason::Denied));
        }
        let details =
            sim[ada].notices(|it| if let notice::Kind::Refused(it) = it { Some(&it.detail) } else { None });
        assert_eq!(details[0], "Too heavy");
        assert_eq!(sim[ada].stack("sword").worn, "right_hand");
    });
}

#[test]
fn a_hook_refuses_a_pile() {
    let script =
        "on.pick_up('coin', function(player, _, count) return player.name == 'Ada' and count == 7 end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", [64.5, 63.0])];
        sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(7))).unwrap();
        sim.ticks(110);
        let pile = sim[bob].pile("coin").unwrap().id;
        assert_eq!(sim.send_and_wait(bob, Request::PickUp(pile)), Err(Reason::Denied));
        sim.walk(bob, [74.0, 63.0]);
        assert_eq!(sim.send_and_wait(bob, Request::PickUp(pile)), Err(Reason::OutOfRange), "no hook has run");
        assert_eq!(sim.send_and_wait(ada, Request::PickUp(pile)), Ok(()));
    });
}

#[test]
fn a_hook_refuses_a_trade() {
    let script = "on.trade(function(_, _, given) return #given == 0 or given[1].item ~= 'bow' end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.ticks(3);
        sim.send_and_tick(ada, Request::offer(sim[bob].id(), [sim[ada].stack("bow").portion(1)]), 5);
        sim.send_and_tick(bob, Request::offer(sim[ada].id(), []), 50);
        for client in [bob, ada] {
            let offer = sim[client].view.trading().theirs.as_ref().unwrap().number;
            sim.send_and_tick(client, Request::Accept(offer), 10);
        }
        assert_eq!(sim[ada].refusals(), [Reason::Denied]);
        assert_eq!([sim[ada].count("bow"), sim[bob].count("bow")], [1, 1]);
    });
}

#[test]
fn the_chat_hook_rewrites_and_refuses_on_every_channel_and_checks_new_names() {
    let script = "on.chat(function(_, channel, text)
        if text:lower():find('spam') then return false, 'No spam' end
        return if channel == 'name' then nil else `{channel}: {text}`
    end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.send_and_tick(ada, Request::Invite("Bob".into()), 5);
        sim.send_and_tick(bob, Request::JoinParty("Ada".into()), 5);
        let whisper: fn(&str) -> Request = |text| Request::whisper("Bob", text);
        for request in [Request::say, Request::shout, Request::tell_party, whisper] {
            sim.send_and_tick(ada, request("hi"), 100);
            sim.send_and_tick(ada, request("spam"), 100);
        }
        assert_eq!(sim[bob].chat_lines(), ["say: hi", "world: hi", "party: hi", "whisper: hi"]);
        assert_eq!(sim[ada].refusals(), [Reason::Denied; 4]);
        assert_eq!(sim.try_login(Hello::new("Spammer")), Err(login_refused::Reason::NameDenied));
    });
}

#[test]
fn a_hook_delays_a_respawn_and_chooses_the_place() {
    let script = "
        on.command('slay', function(player) player:damage(player:players_near(9)[1], 1000) end)
        on.command('pray', function(player) player:set('prayed', true) end)
        on.respawn(function(player)
            if not player:get('prayed') then return false end
            player:teleport('field', 30, 30)
        end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.ticks(3);
        sim.command(ada, "/slay");
        assert_eq!(sim.send_and_wait(bob, Request::Respawn(true)), Err(Reason::Denied));
        let bob = sim.relog(bob);
        assert!(sim[bob].me().is_dead(), "logging out is no way round the hook");
        sim.command(bob, "/pray");
        sim.send_and_tick(bob, Request::Respawn(true), 10);
        assert_eq!((sim[bob].hp(), sim[bob].position_xz().to_array()), (100, [30.0, 30.0]));
    });
}

#[test]
fn what_the_logout_hook_does_is_stored() {
    let script = "on.logout(function(player) player:give('ore') end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let ada = sim.relog(ada);
        assert_eq!(sim[ada].count("ore"), 1);
    });
}

#[test]
fn a_change_of_class_is_seen_by_all_and_survives_a_crash() {
    let classes = "[[classes]]\nid = 'fighter'\nresources = { hp = 100 }\n[[classes]]\nid = 'giant'\nresources = { hp = 900 }";
    let script = "on.command('grow', function(player) player:set_class('giant') end)";
    let scene = Scene { script, files: &[("classes.toml", classes)], ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
    sim.command(ada, "/grow");
    assert_eq!(sim[bob].entity_named("Ada").template, "giant");
    let ada = scene.crash(&mut sim, ada);
    assert_eq!(sim[ada].me().template, "giant");
}
