//! Ignoring and reporting, and what operators do to accounts and the gate.

use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::{
    AccountAdminCommand, AccountId, AdminCommand, CharacterAdminCommand, LoginPolicyCommand, Name, Secret,
};
use crate::protocol::Protocol;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::worlds::flat_world;
use crate::sim::{NetworkFaults, TestWorld};
use crate::store::memory::MemoryBackend;
use crate::store::{AdminOutcome, Store, collect_pages};
use crate::wire::login_refused::Reason::*;
use crate::wire::{Button, Hello, Play, goodbye, notice, refused};

const START_POSITION: [f32; 2] = [30.0, 30.0];

fn ban() -> AccountAdminCommand {
    AccountAdminCommand::Ban { until_ms: u64::MAX, reason: "Rude".into() }
}

#[test]
fn an_ignored_player_reaches_others_on_every_channel_but_not_the_one_who_ignores_it() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let [ada, pest, cy] = ["Ada", "Pest", "Cy"].map(|name| sim.join(name, START_POSITION));
    assert_eq!(sim.send_and_wait(ada, Request::Ignore("Nobody".into())), Err(refused::Reason::UnknownName));
    sim.send_and_wait(ada, Request::Ignore("PEST".into())).unwrap();
    sim.leave(ada);
    let ada = sim.log_in_again("Ada", &sim[ada].secret());
    let id = sim[ada].id();
    let step = Request::MoveTo(crate::sim::point(31.0, 30.0));
    let pestering =
        [Request::say("a"), Request::shout("b"), Request::whisper("Ada", "c"), Request::Invite("Ada".into())];
    for request in pestering.into_iter().chain([Request::offer(id, []), step]) {
        sim[pest].send(request);
    }
    sim.send_and_tick(cy, Request::say("d"), 4);

    assert_eq!((sim[ada].chat_lines(), sim[cy].chat_lines().len()), (vec!["d"], 3));
    assert_eq!(
        (sim[ada].position_of("Pest"), sim[ada].view.trading().suitors.len()),
        (Some([31.0, 30.0].into()), 0)
    );
    assert!(sim[ada].notices(|it| matches!(it, notice::Kind::Invited(_)).then_some(())).is_empty());
    sim.send_and_wait(ada, Request::Unignore("Pest".into())).unwrap();
    sim.send_and_tick(pest, Request::say("e"), 2);
    assert_eq!(sim[ada].chat_lines(), ["d", "e"]);
}

#[test]
fn a_report_outlasts_its_character_and_leads_to_the_account_until_it_is_dismissed() {
    let mut sim = TestWorld::new(flat_world(""));
    let [ada, pest] = ["Ada", "Pest"].map(|name| sim.join(name, START_POSITION));
    for reason in ["Spam", "More spam"] {
        sim.send_and_wait(ada, Request::report("pest", reason)).unwrap();
    }
    sim.leave(pest);
    let lobby = sim.try_login(Hello::returning("Pest", &sim[pest].secret()).for_lobby()).unwrap();
    sim.send_and_wait(lobby, Request::DeleteCharacter("Pest".into())).unwrap();
    let reports = serde_json::to_value(sim.lookup().reports().unwrap()).unwrap();
    assert_eq!(
        ["by", "about", "reason"].map(|key| reports[0][key].as_str().unwrap()),
        ["Ada", "Pest", "More spam"]
    );
    assert!(reports[1].is_null());

    let account = AccountId(reports[0]["account"].as_str().unwrap().parse().unwrap());
    for command in [ban(), AccountAdminCommand::DismissReports] {
        _ = sim.admin_command(AdminCommand::Account(account, command));
    }
    sim.send_and_tick(lobby, Request::report("Ada", "Revenge"), 2);
    assert!(sim.lookup().reports().unwrap().is_empty() && sim[lobby].disconnect_detail().contains("banned"));
}

#[test]
fn a_ban_or_a_new_password_at_any_moment_of_a_resume_leaves_nobody_playing() {
    for (ticks, admin_command) in (0..8).flat_map(|ticks| {
        [(ticks, ban()), (ticks, AccountAdminCommand::Password { hash: Secret::default() })]
    }) {
        let mut sim = TestWorld::new(flat_world(""));
        let old = sim.join("Ada", START_POSITION);
        sim.network.faults.store_delay_ms = 150;
        sim.send_hello(Hello::returning("Ada", &sim[old].secret()), START_POSITION);
        sim.ticks(ticks);
        sim.account_admin_command("Ada", admin_command);
        sim.ticks(20);
        assert!(
            sim.zones.values().flat_map(|zone| zone.snapshot()).all(|it| it.entities().is_empty()),
            "{ticks}"
        );
    }
}

#[test]
fn bans_and_mutes_hold_a_whole_account_on_every_protocol() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", START_POSITION);
    let lin = sim.join_l2("Lin", START_POSITION);
    let zed = sim.join_zelands("", START_POSITION);
    let [id, name] =
        ["client_id", "name"].map(|key| sim[zed].amp_commands("answer")[0].get(key).unwrap().to_owned());
    let lobby = Hello::returning("Ada", &sim[ada].secret()).for_lobby();
    for name in ["Ada", "Lin"] {
        _ = sim.account_admin_command(name, AccountAdminCommand::Mute { until_ms: u64::MAX });
    }
    let alt = sim.try_login(lobby.clone()).and_then(|client| sim.try_play(client, Play::new("Alt"))).unwrap();
    sim[lin].send_l2(ClientPacket::SendMessage { text: "Hi".into() });
    assert_eq!(sim.send_and_wait(alt, Request::shout("Hi")), Err(refused::Reason::Muted));
    assert_eq!((sim[lin].chat_lines(), sim[ada].chat_lines().len()), (vec!["an operator has muted you"], 0));

    for name in ["Alt", "Lin", &name] {
        _ = sim.account_admin_command(name, ban());
    }
    sim.until(|sim| sim.sessions.is_empty());
    let lin = sim.connect(Protocol::L2unity, START_POSITION);
    let zed = sim.connect(Protocol::Zelands, START_POSITION);
    sim[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
    sim[zed].send_amp("PlayerConnected", &[("_ask", &1), ("client_id", &id)]);
    assert_eq!(
        (sim.try_login(lobby), sim[ada].disconnect_reason()),
        (Err(Banned), Some(goodbye::Reason::Kicked))
    );
    assert!(sim[lin].l2_packets.contains(&ServerPacket::AuthResponse { result: 2 }));
    assert_eq!(
        sim[zed].amp_commands("answer")[0].get("_error_description"),
        Some("this account is banned: Rude")
    );
}

#[test]
fn the_gate_asks_for_invites_staff_and_a_recent_client_and_outlasts_a_restart() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", START_POSITION);
    let returning = Hello::returning("Ada", &sim[ada].secret());
    let code = Secret("abc".into()).digest();
    sim.admin_command(AdminCommand::LoginPolicy(LoginPolicyCommand::RequireInvites(true)));
    sim.admin_command(AdminCommand::LoginPolicy(LoginPolicyCommand::Invite {
        name: "beta".into(),
        code,
        uses: 2,
    }));
    let mut sim = sim.restarted(flat_world(""));
    let invited = |name: &str, code: &str| Hello { invite: code.into(), ..Hello::new(name) };
    let hellos = [
        (Hello::new("Bob"), Some(NoInvite)),
        (invited("Bob", "abd"), Some(NoInvite)),
        (Hello { class: "dragon".into(), ..invited("Bob", "abc") }, Some(InvalidChoice)),
        (invited("Bob", " ABC "), None),
        (invited("Cy", "abc"), None),
        (invited("Di", "abc"), Some(NoInvite)),
        (returning.clone(), None),
    ];
    for (hello, refusal) in hellos {
        assert_eq!(sim.try_login(hello).err(), refusal);
    }

    sim.admin_command(AdminCommand::LoginPolicy(LoginPolicyCommand::StaffOnly(Some("Back at six".into()))));
    assert_eq!(sim.try_login(returning.clone()), Err(StaffOnly));
    sim.account_admin_command("Ada", AccountAdminCommand::Staff(true));
    sim.admin_command(AdminCommand::LoginPolicy(LoginPolicyCommand::RequireVersion {
        least: 7,
        message: "Update".into(),
    }));
    let refusals =
        [6, 7].map(|client_version| sim.try_login(Hello { client_version, ..returning.clone() }).err());
    assert_eq!(refusals, [Some(OldClient), None]);
}

#[test]
fn a_renamed_character_keeps_its_items_and_its_owners_login() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let [ada, _] = ["Rude", "Bob"].map(|name| sim.join(name, START_POSITION));
    let id = sim.lookup().profile("Rude").unwrap().unwrap().id;
    let outcomes = ["B0B", "Ada"].map(|name| {
        sim.admin_command(AdminCommand::Character(id, CharacterAdminCommand::Rename(Name::stored(name))))
    });
    assert_eq!(outcomes, [AdminOutcome::NameTaken, AdminOutcome::Done]);
    for name in ["Rude", "Ada"] {
        let back = sim.log_in_again(name, &sim[ada].secret());
        assert_eq!((&*sim[back].me().name, sim[back].view.bag()), ("Ada", sim[ada].view.bag()));
    }
}

#[test]
fn a_former_name_leads_to_its_character_cannot_be_taken_and_does_not_shake_off_an_ignore() {
    let mut sim = TestWorld::new(flat_world(""));
    let [main, bob] = ["Main", "Bob"].map(|name| sim.join(name, START_POSITION));
    let secret = sim[main].secret();
    let lobby = Hello::returning("Main", &secret).for_lobby();
    sim.try_login(lobby.clone()).and_then(|client| sim.try_play(client, Play::new("Rude"))).unwrap();
    sim.send_and_wait(bob, Request::Ignore("Rude".into())).unwrap();
    let id = sim.lookup().profile("Rude").unwrap().unwrap().id;
    sim.admin_command(AdminCommand::Character(id, CharacterAdminCommand::Rename(Name::stored("Nice"))));

    assert_eq!(sim.try_login(Hello::new("Rude")), Err(NameTaken));
    let back = sim.log_in_again("Rude", &secret);
    sim.send_and_tick(back, Request::say("Hi"), 4);
    assert_eq!(
        (&*sim[back].me().name, sim[main].chat_lines(), sim[bob].chat_lines().len()),
        ("Nice", vec!["Hi"], 0)
    );
    sim.leave(back);
    let lobby = sim.try_login(lobby).unwrap();
    sim.send_and_wait(lobby, Request::DeleteCharacter("Nice".into())).unwrap();
    assert_eq!(sim.try_play(lobby, Play::new("Rude")), Err(NameTaken));
}

#[test]
fn an_account_deleted_at_any_moment_of_a_fight_leaves_nothing_and_the_items_add_up() {
    for seed in 0..30 {
        let mut sim = TestWorld::with_disk(
            arena(DETERMINISTIC_COMBAT, &[("rat", START_POSITION)]),
            MemoryBackend::default(),
            seed,
        );
        let [ada, bob] = ["Ada", "Bob"].map(|name| sim.join(name, START_POSITION));
        sim.network.faults = NetworkFaults { delay_ms: 200, ..NetworkFaults::default() };
        sim.send_and_tick(ada, Request::Drop(sim[ada].stack("coin").portion(7)), 0);
        sim.send_and_tick(
            ada,
            Request::auto_attack(Button::Primary, sim[ada].entity_named("rat").id),
            seed as u32,
        );
        sim.account_admin_command("Ada", AccountAdminCommand::Delete);
        sim.until(|sim| !sim.sessions.contains_key(&ada) && sim[bob].position_of("Ada").is_none());
        sim.ticks(40);
        assert_eq!(
            (sim.audit_reader().audit().unwrap().faults.len(), sim.disk.contents().inventory.len()),
            (0, 1)
        );
        assert!(sim.try_login(Hello::new("Ada")).is_ok());
    }
}

#[test]
fn only_guests_that_stay_away_while_the_server_runs_expire() {
    let mut sim = TestWorld::new(flat_world(""));
    let names = ["Away", "Staff", "Member", "Online", "Back"];
    let [away, staff, member, _, back] = names.map(|name| sim.join(name, START_POSITION));
    sim.account_admin_command("Staff", AccountAdminCommand::Staff(true));
    sim.send_and_wait(member, Request::set_password("", "correct horse")).unwrap();
    for client in [away, staff, member, back] {
        sim.leave(client);
    }
    let stock_client = sim.join_zelands("123123asdasd", START_POSITION);
    sim.leave(stock_client);

    sim.pause(365 * 86_400_000);
    assert_eq!(sim.lookup().abandoned_guests(sim.lookup().uptime_ms().unwrap(), sim.now_ms).unwrap(), []);

    sim.admin_command(AdminCommand::CountUptime { length_ms: 1000 });
    let guests = sim.lookup().abandoned_guests(1000, sim.now_ms).unwrap();
    let back = sim.log_in_again("Back", &sim[back].secret());
    sim.leave(back);
    sim.admin_command(AdminCommand::Expire { guests, since_uptime_ms: 1000 });
    let left: Vec<_> =
        sim.lookup().search_characters("").unwrap().into_iter().map(|profile| profile.name).collect();
    assert_eq!(left, ["Back", "Member", "Online", "Staff"]);
}

#[test]
fn a_shorter_ban_or_mute_does_not_replace_a_longer() {
    let mut sim = TestWorld::new(flat_world(""));
    sim.join("Ada", START_POSITION);
    let now_ms = sim.now_ms;
    let kinds: [fn(u64) -> AccountAdminCommand; 2] = [
        |until_ms| AccountAdminCommand::Mute { until_ms },
        |until_ms| AccountAdminCommand::Ban { until_ms, reason: String::new() },
    ];
    for kind in kinds {
        let ends =
            [now_ms + 9000, now_ms + 5000, AccountAdminCommand::FOREVER_MS, now_ms + 9000, 0, now_ms + 5000];
        let refused = ends.map(|until_ms| {
            sim.account_admin_command("Ada", kind(until_ms)) == AdminOutcome::LongerMuteOrBanExists
        });
        assert_eq!(refused, [false, true, false, true, false, false]);
    }
}

#[test]
fn a_clock_that_is_set_back_does_not_lengthen_a_ban() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", START_POSITION);
    let hello = Hello::returning("Ada", &sim[ada].secret());
    sim.account_admin_command(
        "Ada",
        AccountAdminCommand::Ban { until_ms: sim.now_ms + 5000, reason: String::new() },
    );
    let mut sim = sim.restarted(flat_world(""));
    sim.now_ms -= 3_600_000;
    assert_eq!(sim.try_login(hello.clone()), Err(Banned));
    sim.ticks(50);
    assert!(sim.try_login(hello).is_ok());
}

#[test]
fn deleting_an_account_leaves_no_report_by_it_or_about_it() {
    let mut sim = TestWorld::new(flat_world(""));
    let [ada, pest] = ["Ada", "Pest"].map(|name| sim.join(name, START_POSITION));
    sim.send_and_wait(ada, Request::report("Pest", "Rude")).unwrap();
    sim.send_and_wait(pest, Request::report("Ada", "Dull")).unwrap();
    sim.account_admin_command("Pest", AccountAdminCommand::Delete);
    let stored = crate::backup::to_bytes(collect_pages(sim.store.snapshot().unwrap()).unwrap());
    for text in ["Pest", "Rude", "Dull"] {
        assert!(!stored.windows(4).any(|bytes| bytes == text.as_bytes()), "{text}");
    }
}

#[test]
fn a_name_that_looks_like_another_is_taken_whichever_came_first() {
    for [first, second] in [["Gold", "Gol\u{501}"], ["E\u{3bd}e", "Eve"], ["\u{261}od", "go\u{501}"]] {
        let mut sim = TestWorld::new(flat_world(""));
        sim.join(first, START_POSITION);
        assert_eq!(sim.try_login(Hello::new(second)), Err(NameTaken), "{second}");
        sim.account_admin_command(first, AccountAdminCommand::Delete);
        assert!(sim.try_login(Hello::new(second)).is_ok());
    }
}
