//! Zelands clients beside the other two kinds. `tests/python/test_zelands.py` has every command, on real Twisted.

use super::arena::{PLAIN, arena};
use super::worlds::field;
use super::{Puppet, Stage, point};
use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::protocol::zelands::amp;
use crate::wire::Button;

const STOCK: &str = "123123asdasd";

/// Some values of each command of this name.
fn told(puppet: &Puppet, command: &str, keys: &[&str]) -> Vec<String> {
    let commands = puppet.told(command);
    commands
        .iter()
        .map(|it| keys.iter().map(|key| it.get(key).unwrap()).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn three_kinds_of_client_see_hear_and_fight_each_other_across_a_border() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let (ada, lin) = (stage.join("Ada", [63.5, 63.5]), stage.join_l2("Lin", [64.5, 63.5]));
    let zed = stage.join_zelands("", [63.5, 64.5]);
    stage.ticks(2);
    let name = told(&stage[zed], "answer", &["name"]).concat();
    let [a, l, z] = ["Ada", "Lin", &name].map(|name| stage[ada].named(name).id);
    let owners =
        [a, l, z].map(|id| stage[ada].view.get(id).unwrap().owner.map(|zone| (zone.column, zone.row)));
    assert_eq!(owners, [Some((0, 0)), Some((1, 0)), Some((0, 1))]);
    assert_eq!(told(&stage[zed], "EntitySpawned", &["name", "x", "y"]), ["Ada 3810 3810", "Lin 3870 3810"]);
    let is_known = |id| {
        stage[lin]
            .packets
            .iter()
            .any(|it| matches!(it, ServerPacket::UserInfo { id: known, .. } if *known == id))
    };
    assert!(is_known(a) && is_known(z));

    stage.play(ada, Request::say("Hello"), 2);
    stage[lin].send_l2(ClientPacket::SendMessage { text: "Привет".into() });
    stage.ticks(2);
    assert_eq!([stage[ada].heard(), stage[lin].heard()], [["Hello", "Привет"]; 2]);
    assert!(
        told(&stage[zed], "ShowMessage", &["message"])
            .ends_with(&["Ada: Hello".into(), "Lin: Привет".into()])
    );

    // Each strikes each of the others once. Zelands aims by facing.
    for (of_ada, of_lin, status) in [(l, z, "up_idle"), (z, a, "right_idle")] {
        stage[lin].send_l2(ClientPacket::RequestAttack { target: of_lin, attack_type: 0 });
        stage[zed].send_amp("PlayerMoved", &[("x", &3810), ("y", &3870), ("status", &status)]);
        stage[zed].send_amp("PlayerPrimaryAction", &[]);
        stage.play(ada, Request::act(Button::Primary, of_ada), 12);
    }
    let attackers = |id| stage[ada].hits_on(id).iter().map(|hit| hit.attacker).collect::<Vec<_>>();
    assert_eq!([a, l, z].map(attackers), [[z, l], [a, z], [l, a]]);
    let felt =
        stage[lin].packets.iter().filter(|it| matches!(it, ServerPacket::ApplyDamage { damage: 10, .. }));
    assert_eq!((felt.count(), told(&stage[zed], "EntityDamaged", &["amount"])), (6, vec!["10".into(); 6]));
}

#[test]
fn the_stock_client_never_idles_out_and_gets_each_sprite_once_moving_only_while_its_player_does() {
    let mut stage = Stage::new(field(r#"{ id = "s", npc = "wolf", map = "field", at = [30, 30] }"#));
    let (stock, ada) = (stage.join_zelands(STOCK, [30.0, 30.0]), stage.join("Ada", [45.0, 30.0]));
    stage.play(ada, Request::Steer(point(1.0, 0.0)), 30);
    stage.walk(ada, [45.0, 30.0]);
    for step in 1..=3 {
        stage.play(ada, Request::MoveTo(point(45.0, 30.0 + step as f32 / 4.0)), 1);
    }
    stage.ticks(1000);

    assert_eq!(
        told(&stage[stock], "EntityCreated", &["entity_id", "data"]),
        [format!("{} {{}}", stage[ada].id())]
    );
    let (still, moves) = ("0.0 0.0", told(&stage[stock], "EntityMoving", &["x", "y"]));
    assert_eq!(moves, ["1.0 0.0", still, "-1.0 0.0", still, "0.0 1.0", still]);
    assert!(!stage.sessions[&stock].is_closed());
}

#[test]
fn a_client_id_resumes_its_player_and_the_stock_id_is_always_a_new_guest() {
    let mut stage = Stage::new(field(""));
    let [first, stock, other] =
        ["an unknown id", STOCK, STOCK].map(|id| stage.join_zelands(id, [30.0, 30.0]));
    let id = told(&stage[first], "answer", &["client_id"]).concat();
    stage[first].has_hung_up = true;
    stage.ticks(20);
    let back = stage.join_zelands(&id, [0.0, 0.0]);

    let spawn = |who| told(&stage[who], "PlayerSpawn", &["uid", "x", "y"]);
    assert!(spawn(back) == spawn(first) && spawn(stock) != spawn(other));
    assert_eq!((id.len(), told(&stage[back], "answer", &["client_id"])), (32, vec![id.clone()]));
    assert_eq!(stage.sessions.len(), 3);
}

/// Pitfall 19.
#[test]
fn boxes_and_text_of_any_length_pass_a_byte_at_a_time() {
    let mut stage = Stage::new(field(""));
    let (ada, zed) = (stage.join("Ada", [30.0, 30.0]), stage.join_zelands("", [30.0, 30.0]));
    stage[zed].sends_per_tick = 1;
    for text in
        [0, 127, 128, 254, 255, 256, 1024].map(|bytes| "-".repeat(bytes % 4) + &"🐺".repeat(bytes / 4))
    {
        stage[zed].boxes.clear();
        stage[zed].send_amp("Fly", &[("_ask", &text)]);
        stage[ada].send(Request::say(&text));
        stage.until(|stage| stage[zed].boxes.len() == 2);
        assert_eq!(told(&stage[zed], "ShowMessage", &["message"]), [format!("Ada: {text}")]);
        assert_eq!(told(&stage[zed], "answer", &["_error", "_error_code"]), [format!("{text} UNHANDLED")]);
    }
}

#[test]
fn answers_to_the_servers_messages_are_not_counted_as_commands() {
    let mut stage = Stage::new(field(""));
    let zed = stage.join_zelands("", [30.0, 30.0]);
    let mut answer = Vec::new();
    amp::put(&[("_answer", &0)], &mut answer);
    stage[zed].uplink.extend(answer.repeat(10_000));
    stage.until(|stage| stage[zed].uplink.is_empty());
    assert!(!stage.sessions[&zed].is_closed());
}
