//! The decoders of clients' streams. However a stream is cut into reads, it must give the same requests.

use std::sync::{Arc, LazyLock};

use prost::Message;

use crate::client;
use crate::content::{Content, World, entity_info};
use crate::model::{Entity, EntityId, Inventory, NpcTemplate, Stack, StackId};
use crate::protocol::l2unity::packets::ClientPacket;
use crate::protocol::native::wire::{self, ClientMessage, Hello};
use crate::protocol::zelands::amp;
use crate::protocol::{DecodeContext, Protocol, Reply};
use crate::view::EntityTable;

static WORLD: LazyLock<World> = LazyLock::new(|| Content::demo().world);

pub fn native(bytes: &[u8]) -> bool {
    check_stream(Protocol::Native, bytes)
}

pub fn l2unity(bytes: &[u8]) -> bool {
    check_stream(Protocol::L2unity, bytes)
}

pub fn zelands(bytes: &[u8]) -> bool {
    check_stream(Protocol::Zelands, bytes)
}

fn check_stream(protocol: Protocol, bytes: &[u8]) -> bool {
    let (whole, is_accepted) = decode_in_chunks(protocol, bytes, usize::MAX);
    assert_eq!(whole, decode_in_chunks(protocol, bytes, 1 + bytes.len() / 64).0);
    is_accepted
}

/// Returns the requests and answers, as text because a NaN equals nothing; and whether all the bytes were read.
fn decode_in_chunks(protocol: Protocol, bytes: &[u8], chunk_bytes: usize) -> (String, bool) {
    let world = &*WORLD;
    let table = EntityTable::default();
    let mut codec = protocol.codec();
    let mut out = Vec::new();
    let place = world.start_areas.random_place(&world.maps, &mut fastrand::Rng::with_seed(0));
    let entity =
        Entity::new(EntityId(1), Arc::new(entity_info::npc(world, &NpcTemplate::default())), place, 0.0);
    let stack = Stack {
        id: StackId::derive("", 0),
        item: "potion".into(),
        count: 3,
        worn: None,
        data: Default::default(),
    };
    let inventory = Inventory { stacks: vec![stack], ..Inventory::default() };
    codec.encode_reply(Reply::Inventory(&inventory), world, &mut Vec::new());

    let mut requests = Vec::new();
    let mut unread = Vec::new();
    for piece in bytes.chunks(chunk_bytes) {
        unread.extend(piece);
        loop {
            let player = Some((&entity, &inventory)).filter(|_| !requests.is_empty());
            match codec.decode(&unread, DecodeContext { world, table: &table, player, out: &mut out }) {
                Ok(Some((request, length))) => {
                    assert!(length > 0 && out.len() <= 64 * bytes.len());
                    requests.push(request);
                    unread.drain(..length);
                }
                Ok(None) => break,
                Err(reason) => return (format!("{requests:?} {out:?} {reason}"), false),
            }
        }
        assert!(unread.len() <= world.limits.frame_bytes as usize + 5, "it waits for more than a frame");
    }
    (format!("{requests:?} {out:?}"), unread.is_empty())
}

pub fn native_samples() -> Vec<Vec<u8>> {
    use client::Request;
    let point = glam::Vec3::new(1.0, 2.0, 3.0).into();
    let stack = StackId::derive("", 0).0.to_string();
    let portion = wire::Portion { stack: stack.clone(), count: 2 };
    let hello = Hello {
        appearance: [("hair".into(), -2)].into(),
        invite: "code".into(),
        ..Hello::sign_up("Ада", "a password")
    };
    let scripts = [
        vec![
            Request::Hello(hello),
            Request::MoveTo(point),
            Request::whisper("Bob", "Hi"),
            Request::animate(7, 0.5),
        ],
        vec![Request::offer(5, [portion.clone()]), Request::Drop(portion), Request::Equip(stack)],
        vec![
            Request::Play(wire::Play::new("Ada")),
            Request::report("Bob", "Rude"),
            Request::act(wire::Button::Tertiary, 9),
        ],
    ];
    let frame = |request| ClientMessage::from(request).encode_length_delimited_to_vec();
    scripts.map(|script| script.into_iter().flat_map(frame).collect()).into()
}

pub fn l2unity_samples() -> Vec<Vec<u8>> {
    let mut bytes = Vec::new();
    for packet in [
        ClientPacket::AuthRequest { username: "林".into() },
        ClientPacket::LoadWorld {},
        ClientPacket::RequestMove { x: 1.0, y: 2.0, z: 3.0 },
        ClientPacket::SendMessage { text: "Hi".into() },
        ClientPacket::RequestAttack { target: 5, attack_type: 1 },
    ] {
        packet.encode(&mut bytes).expect("each is short");
    }
    vec![bytes]
}

pub fn zelands_samples() -> Vec<Vec<u8>> {
    let sample = |id: &str| {
        let mut bytes = Vec::new();
        amp::write_command("PlayerConnected", &[("_ask", &1), ("client_id", &id)], &mut bytes);
        amp::write_command("PlayerMoved", &[("x", &8700), ("y", &8700), ("status", &"up_idle")], &mut bytes);
        amp::write_command("PlayerMoving", &[("_ask", &"a"), ("x", &-0.5), ("y", &1.0)], &mut bytes);
        for name in
            ["PlayerItemEquipped", "PlayerItemDropped", "PlayerItemCollected", "PlayerClientReady", "Fly"]
        {
            amp::write_command(name, &[("_ask", &2), ("item_id", &3_000_000_001_u32)], &mut bytes);
        }
        amp::write_box(&[("_answer", &0)], &mut bytes);
        bytes
    };
    ["", "123123asdasd"].map(sample).into()
}
