//! Zelands clients beside the other two kinds. `tests/python/test_zelands.py` has every command, on real Twisted.

use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::protocol::zelands::amp;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::worlds::flat_world;
use crate::sim::{MockClient, TestWorld, point};
use crate::wire::Button;

const STOCK_CLIENT_ID: &str = "123123asdasd";

/// Some values of each command of this name.
fn amp_values(mock_client: &MockClient, command: &str, keys: &[&str]) -> Vec<String> {
    let commands = mock_client.amp_commands(command);
    commands
        .iter()
        .map(|it| keys.iter().map(|key| it.get(key).unwrap()).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn three_kinds_of_client_see_hear_and_fight_each_other_across_a_border() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [63.5, 63.5]);
    let lin = sim.join_l2("Lin", [64.5, 63.5]);
    let zed = sim.join_zelands("", [63.5, 64.5]);
    sim.ticks(2);
    let name = amp_values(&sim[zed], "answer", &["name"]).concat();
    let [a, l, z] = ["Ada", "Lin", &name].map(|name| sim[ada].entity_named(name).id);
    let owners = [a, l, z].map(|id| sim[ada].view.get(id).unwrap().owner.map(|zone| (zone.column, zone.row)));
    assert_eq!(owners, [Some((0, 0)), Some((1, 0)), Some((0, 1))]);
    assert_eq!(
        amp_values(&sim[zed], "EntitySpawned", &["name", "x", "y"]),
        ["Ada 3810 3810", "Lin 3870 3810"]
    );
    let is_known = |id| {
        sim[lin]
            .l2_packets
            .iter()
            .any(|it| matches!(it, ServerPacket::UserInfo { id: known, .. } if *known == id))
    };
    assert!(is_known(a) && is_known(z));

    sim.send_and_tick(ada, Request::say("Hello"), 2);
    sim[lin].send_l2(ClientPacket::SendMessage { text: "Привет".into() });
    sim.ticks(2);
    assert_eq!([sim[ada].chat_lines(), sim[lin].chat_lines()], [["Hello", "Привет"]; 2]);
    assert!(
        amp_values(&sim[zed], "ShowMessage", &["message"])
            .ends_with(&["Ada: Hello".into(), "Lin: Привет".into()])
    );

    // Each strikes each of the others once. Zelands aims by facing.
    for (of_ada, of_lin, status) in [(l, z, "up_idle"), (z, a, "right_idle")] {
        sim[lin].send_l2(ClientPacket::RequestAttack { target: of_lin, attack_type: 0 });
        sim[zed].send_amp("PlayerMoved", &[("x", &3810), ("y", &3870), ("status", &status)]);
        sim[zed].send_amp("PlayerPrimaryAction", &[]);
        sim.send_and_tick(ada, Request::act(Button::Primary, of_ada), 12);
    }
    let attackers = |id| sim[ada].hits_on(id).iter().map(|hit| hit.attacker).collect::<Vec<_>>();
    assert_eq!([a, l, z].map(attackers), [[z, l], [a, z], [l, a]]);
    let damage_packets =
        sim[lin].l2_packets.iter().filter(|it| matches!(it, ServerPacket::ApplyDamage { damage: 10, .. }));
    assert_eq!(
        (damage_packets.count(), amp_values(&sim[zed], "EntityDamaged", &["amount"])),
        (6, vec!["10".into(); 6])
    );
}

#[test]
fn the_stock_client_never_idles_out_and_gets_each_sprite_once_moving_only_while_its_player_does() {
    let mut sim = TestWorld::new(flat_world(r#"{ id = "s", npc = "wolf", map = "field", at = [30, 30] }"#));
    let stock = sim.join_zelands(STOCK_CLIENT_ID, [30.0, 30.0]);
    let ada = sim.join("Ada", [45.0, 30.0]);
    sim.send_and_tick(ada, Request::Steer(point(1.0, 0.0)), 30);
    sim.walk(ada, [45.0, 30.0]);
    for step in 1..=3 {
        sim.send_and_tick(ada, Request::MoveTo(point(45.0, 30.0 + step as f32 / 4.0)), 1);
    }
    sim.ticks(1000);

    assert_eq!(
        amp_values(&sim[stock], "EntityCreated", &["entity_id", "data"]),
        [format!("{} {{}}", sim[ada].id())]
    );
    let still = "0.0 0.0";
    let moves = amp_values(&sim[stock], "EntityMoving", &["x", "y"]);
    assert_eq!(moves, ["1.0 0.0", still, "-1.0 0.0", still, "0.0 1.0", still]);
    assert!(!sim.sessions[&stock].is_closed());
}

#[test]
fn a_client_id_resumes_its_player_and_the_stock_id_is_always_a_new_guest() {
    let mut sim = TestWorld::new(flat_world(""));
    let [first, stock, other] =
        ["an unknown id", STOCK_CLIENT_ID, STOCK_CLIENT_ID].map(|id| sim.join_zelands(id, [30.0, 30.0]));
    let id = amp_values(&sim[first], "answer", &["client_id"]).concat();
    sim[first].has_hung_up = true;
    sim.ticks(20);
    let back = sim.join_zelands(&id, [0.0, 0.0]);

    let spawn = |client| amp_values(&sim[client], "PlayerSpawn", &["uid", "x", "y"]);
    assert!(spawn(back) == spawn(first) && spawn(stock) != spawn(other));
    assert_eq!((id.len(), amp_values(&sim[back], "answer", &["client_id"])), (32, vec![id.clone()]));
    assert_eq!(sim.sessions.len(), 3);
}

#[test]
fn boxes_and_text_of_any_length_pass_a_byte_at_a_time() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    let zed = sim.join_zelands("", [30.0, 30.0]);
    sim[zed].upload_bytes_per_tick = 1;
    for text in
        [0, 127, 128, 254, 255, 256, 1024].map(|bytes| "-".repeat(bytes % 4) + &"🐺".repeat(bytes / 4))
    {
        sim[zed].amp_boxes.clear();
        sim[zed].send_amp("Fly", &[("_ask", &text)]);
        sim[ada].send(Request::say(&text));
        sim.until(|sim| sim[zed].amp_boxes.len() == 2);
        assert_eq!(amp_values(&sim[zed], "ShowMessage", &["message"]), [format!("Ada: {text}")]);
        assert_eq!(
            amp_values(&sim[zed], "answer", &["_error", "_error_code"]),
            [format!("{text} UNHANDLED")]
        );
    }
}

#[test]
fn answers_to_the_servers_messages_are_not_counted_as_commands() {
    let mut sim = TestWorld::new(flat_world(""));
    let zed = sim.join_zelands("", [30.0, 30.0]);
    let mut answer = Vec::new();
    amp::write_box(&[("_answer", &0)], &mut answer);
    sim[zed].uplink.extend(answer.repeat(10_000));
    sim.until(|sim| sim[zed].uplink.is_empty());
    assert!(!sim.sessions[&zed].is_closed());
}
