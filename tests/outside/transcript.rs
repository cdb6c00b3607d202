//! Two clients' exchange with the original l2unity server, played again up to its first attack.
//!
//! Each client must get the same packets in the same order. Ids are mapped, and what the original chose at
//! random or got wrong is masked. Monsters patrol at random, so theirs are compared as counts of each kind.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::Path;

use marchland::Vec2;
use marchland::l2unity::{ClientPacket, ServerPacket};
use serde_json::{Value, to_value};

use crate::support::{L2Client, with_timeout};
use crate::{island, reference_data_text, unhex};

/// The original's ids of A and B.
const ORIGINAL_PLAYER_IDS: [i32; 2] = [645, 646];

enum TranscriptLine {
    Sent(ClientPacket),
    Received(ServerPacket),
}

/// Each with its time in ticks, and its client.
fn transcript() -> Vec<(u32, usize, TranscriptLine)> {
    let parse = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let bytes = unhex(words.last()?.strip_prefix('[')?.strip_suffix(']')?);
        let line = match words[2] {
            "->" => TranscriptLine::Sent(ClientPacket::decode(&bytes).unwrap()?.0),
            _ => TranscriptLine::Received(ServerPacket::decode(&bytes).unwrap()?.0),
        };
        Some(((words[0].parse::<f32>().ok()? * 10.0) as u32, usize::from(words[1] == "B"), line))
    };
    let mut lines: Vec<_> =
        reference_data_text("protocols/l2unity-transcript.txt").lines().filter_map(parse).collect();
    let attack = lines
        .iter()
        .position(|line| matches!(line.2, TranscriptLine::Received(ServerPacket::AutoAttackStart { .. })));
    lines.truncate(attack.unwrap() - 1);
    lines
}

/// The packet's name and fields, less those that cannot agree.
fn comparable(packet: &ServerPacket, ids: &BTreeMap<i32, i32>) -> Value {
    let mut value = to_value(packet).unwrap();
    let (kind, fields) = value.as_object_mut().unwrap().iter_mut().next().unwrap();
    let masked: &[&str] = match kind.as_str() {
        // The original gives each login some other stored character, with its name, face and gear.
        "PlayerInfo" | "UserInfo" => &[
            "name",
            "x",
            "y",
            "z",
            "con",
            "face",
            "hair_style",
            "hair_color",
            "lhand",
            "rhand",
            "chest",
            "legs",
        ],
        "GameTime" => &["ticks"],
        _ => &[],
    };
    let fields = fields.as_object_mut().unwrap();
    fields.retain(|name, _| !masked.contains(&name.as_str()));
    for (_, id) in fields.iter_mut().filter(|(name, _)| ["id", "target"].contains(&name.as_str())) {
        *id = ids.get(&(id.as_i64().unwrap() as i32)).map_or(id.clone(), |ours| (*ours).into());
    }
    value
}

/// One client's monsters: how many there are of each kind, with its numbers.
#[derive(Default)]
struct MonsterTracker {
    kinds: BTreeMap<[i32; 6], usize>,
    /// Where each monster was announced, by its id.
    positions: BTreeMap<i32, Vec2>,
}

impl MonsterTracker {
    /// Returns whether the packet was about a monster.
    fn record(&mut self, packet: &ServerPacket) -> bool {
        match *packet {
            ServerPacket::NpcInfo { id, npc_id, x, z, patk_spd, matk_spd, level, hp, max_hp, .. } => {
                self.positions.insert(id, Vec2::new(x, z));
                // Near the start. At the edge of the view, chance decides who is in.
                if (x - 4726.0).hypot(z + 1731.0) < 30.0 {
                    *self.kinds.entry([npc_id, patk_spd, matk_spd, level, hp, max_hp]).or_default() += 1;
                }
                true
            }
            ServerPacket::ObjectPosition { id, .. }
            | ServerPacket::ObjectMoveTo { id, .. }
            | ServerPacket::ObjectRotation { id, .. }
            | ServerPacket::RemoveObject { id } => self.positions.contains_key(&id),
            _ => false,
        }
    }

    fn nearest(&self, point: Vec2) -> i32 {
        let by_distance = |a: &Vec2, b: &Vec2| a.distance(point).total_cmp(&b.distance(point));
        *self.positions.iter().min_by(|(_, a), (_, b)| by_distance(a, b)).unwrap().0
    }
}

struct Player {
    client: L2Client,
    inbox: VecDeque<ServerPacket>,
    our_monsters: MonsterTracker,
    original_monsters: MonsterTracker,
}

impl Player {
    async fn tick(&mut self) {
        let packets = self.client.tick().await;
        self.inbox.extend(packets.into_iter().filter(|packet| !self.our_monsters.record(packet)));
    }

    async fn next(&mut self) -> ServerPacket {
        while self.inbox.is_empty() {
            self.tick().await;
        }
        self.inbox.pop_front().unwrap()
    }
}

fn set_start_class(class: &str, directory: &Path) {
    let path = directory.join("world/world.toml");
    let mut world: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
    world["start"]["classes"] = vec![class].into();
    fs::write(path, world.to_string()).unwrap();
}

/// The exchange has an attack from out of range, so its target must not wander closer.
fn stop_patrols(directory: &Path) {
    let path = directory.join("world/npcs.toml");
    let npcs = fs::read_to_string(&path).unwrap();
    assert!(npcs.contains("patrol_m = 6"));
    fs::write(path, npcs.replace("patrol_m = 6", "patrol_m = 0")).unwrap();
}

#[tokio::test]
async fn the_exchange_up_to_the_first_attack_plays_out_alike() {
    // The original dealt A class 38 and B class 31.
    let directory = island::import();
    stop_patrols(directory.path());
    set_start_class("38", directory.path());
    let mut server = island::serve(directory.path());
    L2Client::join(server.address("l2unity"), "alice").await.tick().await;
    server.wait_for_event(|event| event["message"] == "login");
    server.stop();
    set_start_class("31", directory.path());
    let server = island::serve(directory.path());

    let connect = async || {
        let client = L2Client::connect(server.address("l2unity")).await;
        Player {
            client,
            inbox: VecDeque::new(),
            our_monsters: MonsterTracker::default(),
            original_monsters: MonsterTracker::default(),
        }
    };
    let mut players = [connect().await, connect().await];
    let mut ids = BTreeMap::new();
    let mut now = 0;
    let mut has_moved = false;
    let mut compared = 0;
    for (tick, who, line) in transcript() {
        // A client runs no faster than it did, so the server's ticks are counted out.
        while now < tick {
            let [a, b] = &mut players;
            tokio::join!(a.tick(), b.tick());
            now += 1;
        }
        let player = &mut players[who];
        match line {
            // Every tick is a ping that must be answered.
            TranscriptLine::Sent(ClientPacket::Ping {}) | TranscriptLine::Received(ServerPacket::Ping {}) => {
            }
            TranscriptLine::Sent(ClientPacket::RequestSetTarget { target }) => {
                if let Some(position) = player.original_monsters.positions.get(&target) {
                    ids.insert(target, player.our_monsters.nearest(*position));
                }
                player
                    .client
                    .send(ClientPacket::RequestSetTarget { target: *ids.get(&target).unwrap_or(&target) })
                    .await;
            }
            TranscriptLine::Sent(packet) => {
                has_moved |= matches!(packet, ClientPacket::RequestMove { .. });
                player.client.send(packet).await;
            }
            TranscriptLine::Received(packet) if player.original_monsters.record(&packet) => {}
            // The original sends positions beside its announcements, and often ahead of them.
            TranscriptLine::Received(
                ServerPacket::ObjectPosition { .. } | ServerPacket::ObjectMoveTo { .. },
            ) if !has_moved => {}
            TranscriptLine::Received(theirs) => {
                let ours = with_timeout(player.next()).await;
                if let ServerPacket::PlayerInfo { id, name, .. } = &ours {
                    assert_eq!(name, ["alice", "bob"][who]);
                    ids.insert(ORIGINAL_PLAYER_IDS[who], *id);
                }
                assert_eq!(comparable(&ours, &BTreeMap::new()), comparable(&theirs, &ids));
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 26);
    for mut player in players {
        player.tick().await;
        // The original spawns this one 3 m from the start, yet never announced it to either client.
        player.original_monsters.kinds.insert([30017, 278, 333, 70, 3862, 3862], 1);
        assert_eq!((player.inbox, player.our_monsters.kinds), ([].into(), player.original_monsters.kinds));
    }
}
