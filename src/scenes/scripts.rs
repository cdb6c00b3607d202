//! Every hook, and what holds when scripts fail, loop, cross borders or meet a crash.

use super::arena::scripted;
use super::{Stage, Weather, Who};
use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::model::AccountDecree;
use crate::store::memory::Failure;
use crate::wire::refused::Reason;
use crate::wire::{Button, notice};

const HERE: [f32; 2] = [30.0, 30.0];
const QUEST: &str = r#"
    on.talk("statue", function(player, npc, choice)
        if choice == nil then
            player:ask("Ten coins?", { { id = "pay", text = "Here." } })
        elseif not player:get("paid") then
            player:take("coin", 10)
            player:give("potion", 2)
            player:give_experience(7)
            player:set("paid", { times = 1, by = { player.name } })
            npc:say(`Thanks, {player}.`)
        end
    end)
    on.message("recall", function(player, key) player:send("recalled", player:get(key)) end)"#;

fn recall(stage: &mut Stage, who: Who, key: &str) -> String {
    stage.ask(who, Request::custom("recall", &format!("{key:?}"))).unwrap();
    stage[who]
        .notices(|it| if let notice::Kind::Custom(it) = it { Some(it.json.clone()) } else { None })
        .pop()
        .unwrap()
}

/// Runs `body` as a command, and returns its outcome and what the player was told.
fn try_command(body: &str) -> (Result<(), Reason>, Vec<String>) {
    let mut stage =
        Stage::new(scripted(&format!("on.command('go', function(player, text) {body} end)"), &[]));
    let ada = stage.join("Ada", HERE);
    let (bag, outcome) = (stage[ada].view.bag().clone(), stage.ask(ada, Request::say("/go far away")));
    assert!(outcome.is_ok() || *stage[ada].view.bag() == bag, "{body}");
    (outcome, stage[ada].shown().into_iter().map(String::from).collect())
}

#[test]
fn a_dialogue_over_a_border_pays_once_and_its_data_follows_the_player() {
    let mut stage = Stage::new(scripted(QUEST, &[("statue", [66.0, 30.0])]));
    let ada = stage.join("Ada", [62.0, 30.0]);
    let npc = stage[ada].named("statue").id;
    assert_eq!(stage.ask(ada, Request::talk(npc, "pay")), Err(Reason::NoScript));
    for _ in 0..2 {
        stage.ask(ada, Request::talk(npc, "")).unwrap();
        assert_eq!(stage[ada].view.dialogue().choices[0].text, "Here.");
        stage.ask(ada, Request::talk(npc, "pay")).unwrap();
    }
    stage.ask(ada, Request::talk(npc, "")).unwrap();
    stage.walk(ada, [90.0, 30.0]);
    assert_eq!((stage[ada].view.dialogue().npc, stage[ada].heard()), (0, vec!["Thanks, Ada."]));
    assert_eq!(
        (stage[ada].count("coin"), stage[ada].count("potion"), stage[ada].view.sheet().experience),
        (90, 5, 7)
    );
    assert_eq!((stage.handovers(ada), &*recall(&mut stage, ada, "paid")), (1, r#"{"by":["Ada"],"times":1}"#));
}

#[test]
fn a_quest_pays_whole_and_once_whenever_a_zone_or_the_server_crashes() {
    let world = || scripted(QUEST, &[("statue", HERE)]);
    let mut outcomes = Vec::new();
    for (ticks, crash) in (0..6).flat_map(|ticks| (0..4).map(move |crash| (ticks, crash))) {
        let mut stage = Stage::new(world());
        let mut ada = stage.join("Ada", HERE);
        stage.ask(ada, Request::talk(stage[ada].named("statue").id, "")).unwrap();
        stage.post.weather = Weather { delay_ms: 40, store_delay_ms: 150, ..Weather::default() };
        stage.play(ada, Request::talk(stage[ada].named("statue").id, "pay"), ticks);
        match crash {
            0 => stage.zones.clear(),
            1 => {}
            2 => stage.disk.fail_next_commit(Failure::BeforeWriting),
            _ => stage.disk.fail_next_commit(Failure::AfterWriting),
        }
        if crash > 0 {
            stage.play(ada, Request::Turn(90.0), 0);
            stage.until(|stage| crash == 1 || stage.has_failed);
            let secret = stage[ada].secret();
            stage = stage.restarted(world());
            ada = stage.rejoin("Ada", &secret);
        }
        stage.ticks(50);
        let is_paid = recall(&mut stage, ada, "paid") != "null";
        let goods =
            (stage[ada].count("coin"), stage[ada].count("potion"), stage[ada].view.sheet().experience);
        assert_eq!(goods, if is_paid { (90, 5, 7) } else { (100, 3, 0) }, "{ticks} {crash}");
        outcomes.push(is_paid);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_hook_that_fails_loops_or_hoards_changes_nothing() {
    for fault in [
        "error('no')",
        "player:take('coin', 100)",
        "player:give('coin', -1)",
        "player:give('coin', 0.5)",
        "player:give('con')",
        "player:teleport('field', 0 / 0, 0)",
        "player:set('me', player)",
        "local t = {} t[1] = t player:set('t', t)",
        "player:set('t', { 1, nil, 3 })",
        "player:set('t', string.rep('x', 1024))",
        "for i = 1, 257 do player:set(`{i}`, i) end",
        "player:walk_to(1, 1)",
        "counter = 1",
        "string.rep = nil",
        "on.login(print)",
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function deeper() return deeper() + 1 end deeper()",
        "string.rep('x', 1e9)",
        "table.move({}, 1, 2e9, 2)",
        "string.rep('a', 4e6):find(string.rep('a', 2e6) .. 'b', 1, true)",
        "string.find(string.rep('a', 5000), '.*.*.*.*b')",
    ] {
        let outcome = try_command(&format!("player:take('coin') player:tell('Paid.') {fault}"));
        assert_eq!(outcome, (Err(Reason::ScriptFailed), vec![]), "{fault}");
    }
    assert_eq!(try_command("player:take('coin') player:give('crown', 3)"), (Err(Reason::BagFull), vec![]));
    assert_eq!(
        try_command("player:take('coin', 100) player:give('crown', 3) player:tell(text)"),
        (Ok(()), vec!["far away".into()])
    );
}

#[test]
fn areas_timers_items_logins_and_deaths_reach_their_hooks_across_a_border() {
    let script = r#"
        on.login(function(player) player:tell("login") end)
        on.enter("ford", function(player) player:tell("enter") player:after(4, "late", { n = 2 }) end)
        on.leave("ford", function(player) player:tell("leave") end)
        on.timer("late", function(player, value) player:give("arrow", value.n) player:tell("timer") end)
        on.use("coin", function(player) player:teleport("field", 150, 150) player:afflict("might") end)
        on.player_damage(function(player, attacker, amount) return amount * 100 end)
        on.player_death(function(player, killer) player:tell(`killed by {killer.template}`) end)"#;
    let mut stage = Stage::new(scripted(script, &[("wolf", [153.0, 150.0])]));
    let ada = stage.join("Ada", [58.0, 42.0]);
    stage.walk(ada, [72.0, 42.0]);
    stage.until(|stage| stage[ada].count("arrow") == 7);
    stage.ask(ada, Request::Consume(stage[ada].stack("coin").id)).unwrap();
    stage.until(|stage| stage[ada].shown().len() == 5);
    assert_eq!(stage[ada].shown(), ["login", "enter", "leave", "timer", "killed by wolf"]);
    assert_eq!((stage[ada].count("coin"), stage[ada].damage_to(stage[ada].id())), (100, vec![700]));
}

#[test]
fn an_npc_thinks_walks_summons_over_a_border_and_credits_its_killers() {
    let script = r#"
        on.spawn("boss", function(boss) boss:say("Here.") boss:walk_to(63, 30) end)
        on.think("boss", function(boss)
            if boss.x == 63 and not boss:get("angry") then
                boss:set("angry", true)
                boss:attack(boss:players_near(20)[1])
            end
        end)
        on.damage("boss", function(boss, attacker, amount) return 15 end)
        on.death("boss", function(boss, killer) boss:spawn("rat", 66, 30) killer:after(0, "prize") end)
        on.timer("prize", function(player) player:give("arrow") end)
        on.kill("*", function(player, npc) player:tell(npc) end)"#;
    let mut stage = Stage::new(scripted(script, &[("boss", [58.0, 30.0])]));
    let ada = stage.join("Ada", [65.0, 30.0]);
    stage.until(|stage| stage[ada].hp() < 100);
    let boss = stage[ada].named("boss").id;
    stage.slay(ada, "boss");
    stage.until(|stage| stage[ada].sees("rat").is_some());
    assert_eq!(
        (stage[ada].damage_to(boss), stage[ada].named("rat").owner.unwrap().column),
        (vec![15, 15], 1)
    );
    stage.play(ada, Request::auto_attack(Button::Primary, stage[ada].named("rat").id), 150);
    assert_eq!((stage[ada].shown(), stage[ada].count("arrow")), (vec!["boss", "rat"], 6));
    assert_eq!(
        (stage[ada].heard()[0], stage[ada].sees("rat"), stage[ada].view.sheet().experience),
        ("Here.", None, 360)
    );
}

#[test]
fn a_player_that_logs_out_in_a_fight_still_pays_for_its_death_and_no_timer_keeps_it() {
    let script = r#"
        on.login(function(player) player:after(0, "again") end)
        on.timer("again", function(player) player:set("at", os.clock()) player:after(0, "again") end)
        on.player_damage(function() return 40 end)
        on.player_death(function(player) player:take("coin", 50) end)"#;
    let mut stage = Stage::new(scripted(script, &[("wolf", HERE)]));
    let ada = stage.join("Ada", HERE);
    stage.until(|stage| stage[ada].hp() < 100);
    stage.leave(ada);
    let ada = stage.rejoin("Ada", &stage[ada].secret());
    assert_eq!(stage[ada].count("coin"), 50);
    stage.ask(ada, Request::Split(stage[ada].stack("coin").portion(1))).unwrap();
}

#[test]
fn a_stream_of_commands_does_not_hold_hooks_off() {
    let script =
        "on.login(function(it) it:after(1, 'fee') end) on.timer('fee', function(it) it:take('coin', 5) end)";
    let mut stage = Stage::new(scripted(script, &[]));
    let ada = stage.join("Ada", HERE);
    for _ in 0..20 {
        (0..2).for_each(|_| stage[ada].send(Request::PickUp(0)));
        stage.tick();
    }
    assert_eq!(stage[ada].count("coin"), 95);
}

#[test]
fn a_kill_that_loops_or_overflows_pays_nothing_and_costs_nobody_else() {
    let script = r#"on.kill("rat", function(player)
        player:take("coin")
        while player.name == "Loop" do end
        player:give("crown", if player.name == "Hoard" then 100 else 3)
    end)"#;
    let spots = [[30.0, 30.0], [30.0, 60.0], [60.0, 30.0]];
    let mut stage = Stage::new(scripted(script, &spots.map(|at| ("rat", at))));
    for (name, at, coins, crowns) in
        [("Loop", spots[0], 100, 0), ("Ada", spots[1], 99, 3), ("Hoard", spots[2], 100, 0)]
    {
        let who = stage.join(name, at);
        stage.slay(who, "rat");
        stage.ticks(5);
        assert_eq!((stage[who].count("coin"), stage[who].count("crown")), (coins, crowns), "{name}");
    }
    assert!(stage.disk.contents().holdings.values().all(|holdings| holdings.kills.is_empty()));
}

#[test]
fn every_number_comes_back_as_it_was_set() {
    let body =
        "for _ = 1, 999 do local x = math.random() player:set('x', x) assert(player:get('x') == x) end";
    assert_eq!(try_command(body).0, Ok(()));
}

#[test]
fn a_summoned_npc_leaves_when_its_time_is_up() {
    let mut stage =
        Stage::new(scripted("on.command('call', function(it) it:spawn('statue', nil, nil, 2) end)", &[]));
    let ada = stage.join("Ada", HERE);
    for _ in 0..2 {
        stage.play(ada, Request::say("/call"), 10);
        assert_eq!(stage[ada].view.entities().count(), 2);
        stage.ticks(20);
        assert_eq!(stage[ada].view.entities().count(), 1);
    }
}

#[test]
fn commands_work_on_l2unity_and_messages_are_checked() {
    let mut stage =
        Stage::new(scripted(&format!("{QUEST} on.command('hi', function(it) it:say('Hello') end)"), &[]));
    let (ada, lin) = (stage.join("Ada", HERE), stage.join_l2("Lin", HERE));
    stage[lin].send_l2(ClientPacket::SendMessage { text: "/hi".into() });
    stage.play(ada, Request::say("/other"), 4);
    assert_eq!(
        stage[ada].heard().into_iter().collect::<std::collections::BTreeSet<_>>(),
        ["/other", "Hello"].into()
    );
    let outcomes = [("recall", "{"), ("forget", "1"), ("recall", "[]")]
        .map(|(name, json)| stage.ask(ada, Request::custom(name, json)));
    assert_eq!(outcomes, [Reason::NotJson, Reason::NoScript, Reason::ScriptFailed].map(Err));
}

#[test]
fn a_muted_player_is_not_heard_through_a_script() {
    let script = r#"
        on.command("me", function(player, text) player:say(text) end)
        on.command("shout", function(player, text) player:players_near(9)[1]:tell(text) end)
        on.command("later", function(player, text) player:after(0, "echo", text) end)
        on.timer("echo", function(player, text) player:say(text) end)
        on.command("muted", function(player) player:tell(`{player.is_muted}`) end)"#;
    let mut stage = Stage::new(scripted(script, &[]));
    let bob = stage.join("Bob", HERE);
    let mut ada = stage.join("Ada", HERE);
    let secret = stage[ada].secret();
    let speak = |stage: &mut Stage, who: Who, text: &str| {
        stage.tick();
        for command in ["me", "shout", "later", "muted"] {
            stage.play(who, Request::say(&format!("/{command} {text}")), 5);
        }
        stage[who].shown().pop().unwrap().to_owned()
    };
    stage.rule_on("Ada", AccountDecree::Mute { until_ms: AccountDecree::FOR_GOOD_MS });
    assert_eq!(speak(&mut stage, ada, "muted"), "true");
    stage.leave(ada);
    ada = stage.rejoin("Ada", &secret);
    assert_eq!(speak(&mut stage, ada, "still muted"), "true");
    stage.rule_on("Ada", AccountDecree::Mute { until_ms: 0 });
    assert_eq!(speak(&mut stage, ada, "free"), "false");
    assert_eq!((stage[bob].heard(), stage[bob].shown()), (vec!["free", "free"], vec!["free"]));
}
