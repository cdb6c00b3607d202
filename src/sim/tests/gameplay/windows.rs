//! Windows, and the actions that they offer.

use super::scene::*;
use crate::client::Request;
use crate::wire::refused::Reason;

#[test]
fn a_window_takes_only_what_it_offers_and_only_while_it_is_open() {
    Scene::default().play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let buy = || Request::press("shop", "buy", &[]);
        assert_eq!(sim.send_and_wait(ada, buy()), Err(Reason::NotOffered));
        sim.command(ada, "/shop");
        assert_eq!(sim[ada].view.window("shop").unwrap().widgets.len(), 3);
        for request in [
            Request::press("shop", "steal", &[]),
            Request::press("shop", "sell", &[]),
            Request::press("shop", "buy", &[("price", "0")]),
        ] {
            assert_eq!(sim.send_and_wait(ada, request), Err(Reason::NotOffered));
        }

        sim.walk(ada, [75.0, 75.0]);
        assert_eq!(sim.send_and_wait(ada, buy()), Ok(()));
        sim.send_and_wait(ada, Request::CloseWindow("shop".into())).unwrap();
        assert_eq!(sim.send_and_wait(ada, buy()), Err(Reason::NotOffered));
        assert_eq!((sim[ada].view.window("shop"), sim[ada].count("coin")), (None, 99));
    });
}

#[test]
fn what_a_player_types_reaches_the_hook_as_it_is() {
    let script = "
        on.command('form', function(player)
            local row = { { type = 'input', id = 'motto' }, { type = 'button', text = 'Send', action = 'send' } }
            player:open('form', { widgets = { { type = 'list', widgets = row } } })
        end)
        on.window('form', function(player, _, values)
            player:tell(values.motto)
            player:close('form')
        end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.command(ada, "/form");
        let motto = "<i>{ $x }</i> %s \"é\"";
        sim.send_and_tick(ada, Request::press("form", "send", &[("motto", motto)]), 5);
        assert_eq!((sim[ada].screen_messages(), sim[ada].view.window("form")), (vec![motto], None));
    });
}

#[test]
fn of_two_players_who_empty_one_object_through_its_window_one_is_paid() {
    let script = "
        on.interact('crop', function(player)
            player:open('crop', { widgets = { { type = 'button', text = 'Take', action = 'take' } } })
        end)
        on.window('crop', function(player, _, _, crop)
            crop:deplete()
            player:give('ore')
        end)";
    Scene { script, spawns: &[("crop", [64.1, 64.1])], ..Scene::default() }.play(|sim| {
        let players = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        for client in players {
            sim.interact(client, "crop").unwrap();
        }
        for client in players {
            sim[client].send(Request::press("crop", "take", &[]));
        }
        sim.ticks(10);
        assert_eq!(players.map(|client| sim[client].count("ore")).iter().sum::<u64>(), 1);
    });
}

#[test]
fn a_button_that_closes_its_window_pays_once_through_a_zone_crash() {
    let script = "
        on.command('gift', function(player)
            player:open('gift', { widgets = { { type = 'button', text = 'Take', action = 'take' } } })
        end)
        on.window('gift', function(player)
            player:give('ore')
            player:close('gift')
        end)";
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/gift");
    sim.network.faults.store_delay_ms = 300;
    sim.send_and_tick(ada, Request::press("gift", "take", &[]), 1);
    sim.zones.clear();
    sim.ticks(100);
    sim.send_and_tick(ada, Request::press("gift", "take", &[]), 20);
    assert_eq!((sim.rejoin_count, sim[ada].count("ore")), (1, 1));
}
