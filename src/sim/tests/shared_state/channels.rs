//! Channels, and announcements.

use super::*;
use crate::model::AccountAdminCommand;

const SCRIPT: &str = "
    on.command('join', function(player, how) player:join('club', how ~= 'quietly') end)
    on.command('leave', function(player) player:leave('club') end)
    on.command('notify', function(player, text)
        world.announce(text, 'club')
        world.publish('club', 'news', text)
    end)
    on.command('c', function(player, text) player:chat('club', text) end)
    on.call('cry', function(text) world.announce(text) end)
    on.chat(function(player, channel, text) return if channel == 'club' then string.upper(text) else nil end)";

#[test]
fn a_channel_reaches_its_members_anywhere_and_nobody_else() {
    Scene { script: &with_world(SCRIPT), ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let bob = sim.join("Bob", [180.0, 100.0]);
        let eve = sim.join("Eve", SOUTH_EAST);
        sim.command(ada, "/join");
        sim.command(bob, "/join quietly");
        sim.send_and_tick(ada, Request::tell_channel("club", "hush"), 3);
        sim.command(eve, "/notify meeting");
        sim.command(ada, "/c psst");
        assert_eq!([ada, bob].map(|member| sim[member].chat_lines()), [["HUSH", "PSST"]; 2]);
        assert!(
            sim[bob].has_received("news")
                && !sim[eve].has_received("HUSH")
                && !sim[eve].has_received("meeting")
        );
        for barred in [bob, eve] {
            assert_eq!(
                sim.send_and_wait(barred, Request::tell_channel("club", "me too")),
                Err(Reason::NotInChannel)
            );
        }

        sim.command(bob, "/leave");
        sim.command(ada, "/notify again");
        sim.ask("cry", "hear ye".into()).unwrap();
        sim.ticks(2);
        assert_eq!(sim[bob].screen_messages(), ["meeting", "hear ye"]);
        assert_eq!(sim[eve].screen_messages(), ["hear ye"]);
    });
}

#[test]
fn a_muted_player_is_not_heard_through_a_channel() {
    let mut sim = Scene { script: &with_world(SCRIPT), ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    let bob = sim.join("Bob", SOUTH_EAST);
    for member in [ada, bob] {
        sim.command(member, "/join");
    }
    sim.account_admin_command("Ada", AccountAdminCommand::Mute { until_ms: AccountAdminCommand::FOREVER_MS });
    sim.ticks(2);
    assert_eq!(sim.send_and_wait(ada, Request::tell_channel("club", "insult")), Err(Reason::Muted));
    sim.command(ada, "/notify insult");
    sim.send_and_tick(ada, Request::say("/c insult"), 4);
    assert!(!sim[bob].has_received("insult") && !sim[bob].has_received("INSULT"));
}
