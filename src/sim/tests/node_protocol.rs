//! Nodes of different builds may share a cluster if they have the same [`PROTOCOL`]. So this build must read what
//! was recorded under its number, and write the same bytes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::admin::{NodeRequest, Restart};
use crate::cluster::{BatchItem, FrameHeader, MessageBatch, PROTOCOL, Payload, decode, encode};
use crate::model::{AdminCommand, Envelope, ToZone};
use crate::sim::simulation::{recorded_frames, recorded_instance_frames};
use crate::zone::ZoneState;

const PROTOCOL_CHANGED_HINT: &str =
    "what nodes send has changed: raise PROTOCOL, and run this test with RECORD=1";

/// The bytes of each kind of message that passes between nodes.
#[derive(Default, Serialize, Deserialize)]
struct Recording {
    frames: Vec<Vec<u8>>,
    zone_transfers: Vec<Vec<u8>>,
    node_requests: Vec<Vec<u8>>,
}

#[test]
fn messages_recorded_under_this_protocol_are_read_and_written_unchanged() {
    let path = format!("{}/tests/recordings/nodes-{PROTOCOL}.bin", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("RECORD").is_some() {
        let bytes = encode(&record());
        let mut file = File::create_new(&path).expect("each protocol is recorded once");
        file.write_all(&bytes).unwrap();
    }
    let recording: Recording = decode(&fs::read(path).expect(PROTOCOL_CHANGED_HINT)).unwrap();
    check_round_trip::<(FrameHeader, MessageBatch)>(&recording.frames);
    check_round_trip::<ZoneState>(&recording.zone_transfers);
    check_round_trip::<NodeRequest>(&recording.node_requests);
}

fn check_round_trip<T: Serialize + DeserializeOwned>(samples: &[Vec<u8>]) {
    assert!(!samples.is_empty());
    for bytes in samples {
        let message: T = decode(bytes).expect(PROTOCOL_CHANGED_HINT);
        assert!(encode(&message) == *bytes, "{PROTOCOL_CHANGED_HINT}");
    }
}

/// Keeps each frame of a simulated run that has a type, a variant or a field that no earlier frame has.
fn record() -> Recording {
    let mut recording = Recording { node_requests: node_requests(), ..Recording::default() };
    let mut seen = BTreeSet::new();
    for frame in recorded_frames().into_iter().chain(recorded_instance_frames()) {
        let (_, batch): (FrameHeader, MessageBatch) = decode(&frame).unwrap();
        let seen_before = seen.len();
        for item in &batch.items {
            match item {
                BatchItem::Payload(Payload::Envelope(Envelope::Zone(
                    _,
                    ToZone::ZoneTransfer(Some(bytes)),
                ))) => {
                    recording.zone_transfers.push(bytes.to_vec());
                }
                _ => seen.extend(names_in(&format!("{item:?}"))),
            }
        }
        seen.extend(names_in(&format!("{:?}", batch.cluster_map)));
        if seen.len() > seen_before {
            recording.frames.push(frame);
        }
    }
    // The largest transfers are of the zones with the most going on.
    recording.zone_transfers.sort_by_key(|bytes| usize::MAX - bytes.len());
    recording.zone_transfers.truncate(3);
    recording
}

/// The type and variant names in a value's debug text, each with the word before it, which is usually its field.
fn names_in(text: &str) -> Vec<String> {
    let words: Vec<_> =
        text.split([' ', '(', ')', '[', ']', '{', '}', ',']).filter(|word| !word.is_empty()).collect();
    let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    let with_field = |pair: &[&str]| match pair[0].strip_suffix(':') {
        Some(field) => format!("{field} {}", pair[1]),
        None => pair[1].to_owned(),
    };
    words.windows(2).filter(|pair| is_name(pair[1])).map(with_field).collect()
}

fn node_requests() -> Vec<Vec<u8>> {
    let command = AdminCommand::Spawn { id: "wolves".into(), spawn: None, overrides_files: true };
    let requests = [
        NodeRequest::AdminCommand { command, issuer: "admin".into(), at_ms: 1 },
        NodeRequest::Report,
        NodeRequest::Chat("hello".into()),
        NodeRequest::StageReload,
        NodeRequest::CheckWorld,
        NodeRequest::Countdown(Some(Restart { seconds: 60, message: "Back soon.".into() })),
        NodeRequest::RefreshTokens,
        NodeRequest::Ping,
        NodeRequest::Load,
    ];
    requests.iter().map(encode).collect()
}
