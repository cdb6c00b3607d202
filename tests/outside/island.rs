//! Talking Island, a real world that was written for another server.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use marchland::client::{News, Request};
use marchland::l2unity::{ClientPacket, ServerPacket};
use marchland::wire::Hello;
use marchland::{Content, Vec2, Vec3};
use tempfile::{TempDir, tempdir};

use crate::reference_data_path;
use crate::support::{L2Client, ServerProcess, marchland, stdout_of, with_timeout};

const GREMLIN_TEMPLATE: &str = "18342";

/// A directory with the imported island in `world`.
pub fn import() -> TempDir {
    let directory = tempdir().unwrap();
    let world = directory.path().join("world");
    stdout_of(
        marchland()
            .args(["import", "l2unity"])
            .arg(reference_data_path("data/talking-island"))
            .arg("--out")
            .arg(world),
    );
    directory
}

pub fn serve(directory: &Path) -> ServerProcess {
    ServerProcess::serve(directory.join("world"), &directory.join("data"))
}

/// By id: the template, the position, and whether it is on the terrain.
fn expected_spawns() -> BTreeMap<String, (String, Vec3, bool)> {
    let table =
        csv::Reader::from_path(reference_data_path("data/talking-island-expected-spawns.csv")).unwrap();
    let rows = table.into_deserialize().map(Result::unwrap);
    rows.map(|(id, npc, x, y, z, snapped)| (id, (npc, Vec3::new(x, y, z), snapped))).collect()
}

#[test]
fn all_645_spawns_stand_where_they_should_and_those_off_the_terrain_are_named_in_a_warning() {
    let directory = import();
    let expected = expected_spawns();
    let content = Content::load(&directory.path().join("world")).unwrap();
    assert_eq!((expected.len(), content.spawns().count()), (645, 645));
    for (spawn, position) in content.spawns() {
        let (npc, expected, _) = &expected[&spawn.id];
        assert!(spawn.npc == *npc && position.distance(*expected) < 0.002, "{spawn:?} is at {position}");
    }

    let server = serve(directory.path());
    let warnings = server.log.iter().filter(|event| event["level"] == "WARN");
    let named: BTreeSet<_> =
        warnings.filter_map(|event| event["message"].as_str()?.split('"').nth(1)).collect();
    assert_eq!(
        named,
        expected.iter().filter(|(_, (.., snapped))| !snapped).map(|(id, _)| id.as_str()).collect()
    );
}

#[test]
fn each_import_has_an_id_of_its_own() {
    let id = |directory: TempDir| {
        let text = std::fs::read_to_string(directory.path().join("world/world.toml")).unwrap();
        text.parse::<toml::Table>().unwrap()["id"].clone()
    };
    assert_ne!(id(import()), id(import()));
}

#[tokio::test]
async fn players_of_both_protocols_see_each_other_and_monsters_patrolling_on_the_geodata() {
    let directory = import();
    let content = Content::load(&directory.path().join("world")).unwrap();
    let server = serve(directory.path());
    let terrain = content.maps().next().unwrap().1;
    let mut ada = server.join(Hello::new("Ada")).await;
    let mut lin = L2Client::join(server.address("l2unity"), "Lin").await;

    // Only those that never move are sure to be at their spawn still.
    let expected = expected_spawns();
    let guide = ada.view().entities().find(|entity| entity.template == "30019").unwrap();
    assert!(expected.values().any(|(npc, at, _)| npc == "30019" && *at == guide.position()));
    assert_eq!(ada.view().entities().filter(|entity| entity.template == GREMLIN_TEMPLATE).count(), 10);

    let native = async {
        ada.until(|view| view.named("Lin").is_some()).await.unwrap();
        ada.send(Request::say("Hello")).await.unwrap();
        let mut steps = 0;
        while steps < 50 {
            let News::Moved(id) = ada.next().await.unwrap() else { continue };
            let at = ada.view().get(id).unwrap().position();
            assert!(
                terrain.ground_near(at, 0.5).is_some_and(|ground| (ground.y - at.y).abs() <= 0.5),
                "{at}"
            );
            steps += 1;
        }
    };
    let l2unity = async {
        let mut last_positions = BTreeMap::new();
        let mut has_seen = false;
        let mut has_heard = false;
        let mut patrol_moves = 0;
        let watch = |packet| {
            match packet {
                ServerPacket::UserInfo { name, .. } => has_seen = name == "Ada",
                ServerPacket::Message { sender, text } => {
                    has_heard = has_seen && sender == "Ada" && text == "Hello"
                }
                ServerPacket::NpcInfo { id, x, y, z, .. } | ServerPacket::ObjectPosition { id, x, y, z } => {
                    last_positions.insert(id, Vec3::new(x, y, z));
                }
                ServerPacket::ObjectMoveTo { id, x, y, z, walking: 1, .. } => {
                    let walk =
                        terrain.walk(last_positions.insert(id, Vec3::new(x, y, z)).unwrap(), Vec2::new(x, z));
                    assert_eq!((walk.blocked, walk.end.y), (false, y));
                    patrol_moves += 1;
                }
                _ => {}
            }
            (has_heard && patrol_moves >= 3).then_some(())
        };
        lin.find(watch).await;
    };
    with_timeout(async { tokio::join!(native, l2unity) }).await;
}

#[tokio::test]
async fn an_l2unity_client_kills_a_gremlin_and_sees_it_removed_and_respawned() {
    let directory = import();
    let server = serve(directory.path());
    let mut lin = L2Client::join(server.address("l2unity"), "Lin").await;
    let mut at = Vec3::ZERO;
    let mut gremlins = BTreeMap::new();
    let mut is_attacking = false;
    let mut me = 0;
    let mut victim = None;
    let mut was_bitten = false;
    let fight = async {
        loop {
            for packet in lin.tick().await {
                match packet {
                    ServerPacket::PlayerInfo { id, x, y, z, .. } => (me, at) = (id, Vec3::new(x, y, z)),
                    ServerPacket::NpcInfo { id, npc_id: 18342, x, y, z, hp, .. } => {
                        assert_eq!((hp, gremlins.insert(id, Vec3::new(x, y, z))), (62, None));
                    }
                    ServerPacket::ObjectMoveTo { id, x, y, z, .. }
                    | ServerPacket::ObjectPosition { id, x, y, z } => {
                        gremlins.entry(id).and_modify(|at| *at = Vec3::new(x, y, z));
                    }
                    ServerPacket::AutoAttackStart { id } if id == me => is_attacking = true,
                    ServerPacket::AutoAttackStop { id } if id == me => is_attacking = false,
                    ServerPacket::ApplyDamage { sender, target, new_hp: 0, .. } if sender == me => {
                        return target;
                    }
                    ServerPacket::ApplyDamage { target, .. } => was_bitten |= target == me,
                    _ => {}
                }
            }
            let nearest = gremlins.iter().min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)));
            victim = victim.or(nearest.map(|(id, _)| *id));
            let Some(target) = victim.filter(|_| !is_attacking) else { continue };
            if gremlins[&target].distance(at) > 0.8 {
                at = at.move_towards(gremlins[&target], 0.2);
                lin.send(ClientPacket::RequestMove { x: at.x, y: at.y, z: at.z }).await;
            } else {
                lin.send(ClientPacket::RequestSetTarget { target }).await;
                lin.send(ClientPacket::RequestAutoAttack {}).await;
            }
        }
    };
    let dead = with_timeout(fight).await;
    assert!(was_bitten && Some(dead) == victim);

    lin.find(|packet| (packet == ServerPacket::RemoveObject { id: dead }).then_some(())).await;
    let newcomer = |packet| {
        if let ServerPacket::NpcInfo { id, npc_id: 18342, hp, .. } = packet { Some((id, hp)) } else { None }
    };
    let (id, hp) = lin.find(newcomer).await;
    assert!(hp == 62 && !gremlins.contains_key(&id));
}
