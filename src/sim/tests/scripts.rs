//! Every hook, and what holds when scripts fail, loop, cross borders or meet a crash.

use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::model::AccountAdminCommand;
use crate::sim::arena::arena_with_script;
use crate::sim::{ClientId, NetworkFaults, TestWorld};
use crate::store::memory::CommitFailure;
use crate::wire::refused::Reason;
use crate::wire::{Button, notice};

const START_POSITION: [f32; 2] = [30.0, 30.0];
const QUEST_SCRIPT: &str = r#"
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

fn read_script_data(sim: &mut TestWorld, client: ClientId, key: &str) -> String {
    sim.send_and_wait(client, Request::custom("recall", &format!("{key:?}"))).unwrap();
    sim[client]
        .notices(|it| if let notice::Kind::Custom(it) = it { Some(it.json.clone()) } else { None })
        .pop()
        .unwrap()
}

/// Runs `body` as a command, and returns its outcome and what the player was told.
fn try_command(body: &str) -> (Result<(), Reason>, Vec<String>) {
    let mut sim = TestWorld::new(arena_with_script(
        &format!("on.command('go', function(player, text) {body} end)"),
        &[],
    ));
    let ada = sim.join("Ada", START_POSITION);
    let bag = sim[ada].view.bag().clone();
    let outcome = sim.send_and_wait(ada, Request::say("/go far away"));
    assert!(outcome.is_ok() || *sim[ada].view.bag() == bag, "{body}");
    (outcome, sim[ada].screen_messages().into_iter().map(String::from).collect())
}

#[test]
fn a_dialogue_over_a_border_pays_once_and_its_data_follows_the_player() {
    let mut sim = TestWorld::new(arena_with_script(QUEST_SCRIPT, &[("statue", [66.0, 30.0])]));
    let ada = sim.join("Ada", [62.0, 30.0]);
    let npc = sim[ada].entity_named("statue").id;
    assert_eq!(sim.send_and_wait(ada, Request::talk(npc, "pay")), Err(Reason::NoScript));
    for _ in 0..2 {
        sim.send_and_wait(ada, Request::talk(npc, "")).unwrap();
        assert_eq!(sim[ada].view.dialogue().choices[0].text, "Here.");
        sim.send_and_wait(ada, Request::talk(npc, "pay")).unwrap();
    }
    sim.send_and_wait(ada, Request::talk(npc, "")).unwrap();
    sim.walk(ada, [90.0, 30.0]);
    assert_eq!((sim[ada].view.dialogue().npc, sim[ada].chat_lines()), (0, vec!["Thanks, Ada."]));
    assert_eq!(
        (sim[ada].count("coin"), sim[ada].count("potion"), sim[ada].view.sheet().experience),
        (90, 5, 7)
    );
    assert_eq!(
        (sim.handover_count(ada), &*read_script_data(&mut sim, ada, "paid")),
        (1, r#"{"by":["Ada"],"times":1}"#)
    );
}

#[test]
fn a_quest_pays_whole_and_once_whenever_a_zone_or_the_server_crashes() {
    let world = || arena_with_script(QUEST_SCRIPT, &[("statue", START_POSITION)]);
    let mut outcomes = Vec::new();
    for (ticks, crash) in (0..6).flat_map(|ticks| (0..4).map(move |crash| (ticks, crash))) {
        let mut sim = TestWorld::new(world());
        let mut ada = sim.join("Ada", START_POSITION);
        sim.send_and_wait(ada, Request::talk(sim[ada].entity_named("statue").id, "")).unwrap();
        sim.network.faults = NetworkFaults { delay_ms: 40, store_delay_ms: 150, ..NetworkFaults::default() };
        sim.send_and_tick(ada, Request::talk(sim[ada].entity_named("statue").id, "pay"), ticks);
        match crash {
            0 => sim.zones.clear(),
            1 => {}
            2 => sim.disk.fail_next_commit(CommitFailure::BeforeWriting),
            _ => sim.disk.fail_next_commit(CommitFailure::AfterWriting),
        }
        if crash > 0 {
            sim.send_and_tick(ada, Request::Turn(90.0), 0);
            sim.until(|sim| crash == 1 || sim.store_has_failed);
            let secret = sim[ada].secret();
            sim = sim.restarted(world());
            ada = sim.log_in_again("Ada", &secret);
        }
        sim.ticks(50);
        let is_paid = read_script_data(&mut sim, ada, "paid") != "null";
        let counts = (sim[ada].count("coin"), sim[ada].count("potion"), sim[ada].view.sheet().experience);
        assert_eq!(counts, if is_paid { (90, 5, 7) } else { (100, 3, 0) }, "{ticks} {crash}");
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
    let mut sim = TestWorld::new(arena_with_script(script, &[("wolf", [153.0, 150.0])]));
    let ada = sim.join("Ada", [58.0, 42.0]);
    sim.walk(ada, [72.0, 42.0]);
    sim.until(|sim| sim[ada].count("arrow") == 7);
    sim.send_and_wait(ada, Request::Consume(sim[ada].stack("coin").id)).unwrap();
    sim.until(|sim| sim[ada].screen_messages().len() == 5);
    assert_eq!(sim[ada].screen_messages(), ["login", "enter", "leave", "timer", "killed by wolf"]);
    assert_eq!((sim[ada].count("coin"), sim[ada].damage_to(sim[ada].id())), (100, vec![700]));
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
    let mut sim = TestWorld::new(arena_with_script(script, &[("boss", [58.0, 30.0])]));
    let ada = sim.join("Ada", [65.0, 30.0]);
    sim.until(|sim| sim[ada].hp() < 100);
    let boss = sim[ada].entity_named("boss").id;
    sim.attack_until_dead(ada, "boss");
    sim.until(|sim| sim[ada].position_of("rat").is_some());
    assert_eq!(
        (sim[ada].damage_to(boss), sim[ada].entity_named("rat").owner.unwrap().column),
        (vec![15, 15], 1)
    );
    sim.send_and_tick(ada, Request::auto_attack(Button::Primary, sim[ada].entity_named("rat").id), 150);
    assert_eq!((sim[ada].screen_messages(), sim[ada].count("arrow")), (vec!["boss", "rat"], 6));
    assert_eq!(
        (sim[ada].chat_lines()[0], sim[ada].position_of("rat"), sim[ada].view.sheet().experience),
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
    let mut sim = TestWorld::new(arena_with_script(script, &[("wolf", START_POSITION)]));
    let ada = sim.join("Ada", START_POSITION);
    sim.until(|sim| sim[ada].hp() < 100);
    sim.leave(ada);
    let ada = sim.log_in_again("Ada", &sim[ada].secret());
    assert_eq!(sim[ada].count("coin"), 50);
    sim.send_and_wait(ada, Request::Split(sim[ada].stack("coin").portion(1))).unwrap();
}

#[test]
fn a_stream_of_commands_does_not_hold_hooks_off() {
    let script =
        "on.login(function(it) it:after(1, 'fee') end) on.timer('fee', function(it) it:take('coin', 5) end)";
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let ada = sim.join("Ada", START_POSITION);
    for _ in 0..20 {
        for _ in 0..2 {
            sim[ada].send(Request::PickUp(0));
        }
        sim.tick();
    }
    assert_eq!(sim[ada].count("coin"), 95);
}

#[test]
fn a_kill_that_loops_or_overflows_pays_nothing_and_costs_nobody_else() {
    let script = r#"on.kill("rat", function(player)
        player:take("coin")
        while player.name == "Loop" do end
        player:give("crown", if player.name == "Hoard" then 100 else 3)
    end)"#;
    let spots = [[30.0, 30.0], [30.0, 60.0], [60.0, 30.0]];
    let mut sim = TestWorld::new(arena_with_script(script, &spots.map(|at| ("rat", at))));
    for (name, at, coins, crowns) in
        [("Loop", spots[0], 100, 0), ("Ada", spots[1], 99, 3), ("Hoard", spots[2], 100, 0)]
    {
        let client = sim.join(name, at);
        sim.attack_until_dead(client, "rat");
        sim.ticks(5);
        assert_eq!((sim[client].count("coin"), sim[client].count("crown")), (coins, crowns), "{name}");
    }
    assert!(sim.disk.contents().inventory.values().all(|inventory| inventory.pending_kill_hooks.is_empty()));
}

#[test]
fn every_number_comes_back_as_it_was_set() {
    let body =
        "for _ = 1, 999 do local x = math.random() player:set('x', x) assert(player:get('x') == x) end";
    assert_eq!(try_command(body).0, Ok(()));
}

#[test]
fn a_summoned_npc_leaves_when_its_time_is_up() {
    let mut sim = TestWorld::new(arena_with_script(
        "on.command('call', function(it) it:spawn('statue', nil, nil, 2) end)",
        &[],
    ));
    let ada = sim.join("Ada", START_POSITION);
    for _ in 0..2 {
        sim.send_and_tick(ada, Request::say("/call"), 10);
        assert_eq!(sim[ada].view.entities().count(), 2);
        sim.ticks(20);
        assert_eq!(sim[ada].view.entities().count(), 1);
    }
}

#[test]
fn commands_work_on_l2unity_and_messages_are_checked() {
    let mut sim = TestWorld::new(arena_with_script(
        &format!("{QUEST_SCRIPT} on.command('hi', function(it) it:say('Hello') end)"),
        &[],
    ));
    let ada = sim.join("Ada", START_POSITION);
    let lin = sim.join_l2("Lin", START_POSITION);
    sim[lin].send_l2(ClientPacket::SendMessage { text: "/hi".into() });
    sim.send_and_tick(ada, Request::say("/other"), 4);
    assert_eq!(
        sim[ada].chat_lines().into_iter().collect::<std::collections::BTreeSet<_>>(),
        ["/other", "Hello"].into()
    );
    let outcomes = [("recall", "{"), ("forget", "1"), ("recall", "[]")]
        .map(|(name, json)| sim.send_and_wait(ada, Request::custom(name, json)));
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
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let bob = sim.join("Bob", START_POSITION);
    let mut ada = sim.join("Ada", START_POSITION);
    let secret = sim[ada].secret();
    let speak = |sim: &mut TestWorld, client: ClientId, text: &str| {
        sim.tick();
        for command in ["me", "shout", "later", "muted"] {
            sim.send_and_tick(client, Request::say(&format!("/{command} {text}")), 5);
        }
        sim[client].screen_messages().pop().unwrap().to_owned()
    };
    sim.account_admin_command("Ada", AccountAdminCommand::Mute { until_ms: AccountAdminCommand::FOREVER_MS });
    assert_eq!(speak(&mut sim, ada, "muted"), "true");
    sim.leave(ada);
    ada = sim.log_in_again("Ada", &secret);
    assert_eq!(speak(&mut sim, ada, "still muted"), "true");
    sim.account_admin_command("Ada", AccountAdminCommand::Mute { until_ms: 0 });
    assert_eq!(speak(&mut sim, ada, "free"), "false");
    assert_eq!((sim[bob].chat_lines(), sim[bob].screen_messages()), (vec!["free", "free"], vec!["free"]));
}
