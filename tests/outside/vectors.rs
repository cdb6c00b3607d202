//! Frames captured from the original l2unity server and client.

use marchland::l2unity::{ClientPacket, ServerPacket};
use serde_json::{Value, from_value, json};

use crate::{reference_data_text, unhex};

macro_rules! assert_reproduced {
    ($packet:ty, $vectors:expr, $count:expr) => {
        assert_eq!($vectors.as_array().unwrap().len(), $count);
        for vector in $vectors.as_array().unwrap() {
            let packet: $packet = from_value(json!({ vector["name"].as_str().unwrap(): vector["fields"] })).unwrap();
            let captured = unhex(vector["hex"].as_str().unwrap());
            let mut encoded = Vec::new();
            packet.encode(&mut encoded).unwrap();
            assert_eq!(encoded, captured, "{vector}");
            assert_eq!(<$packet>::decode(&captured), Ok(Some((packet, captured.len()))), "{vector}");
        }
    };
}

#[test]
fn every_frame_is_encoded_from_its_fields_byte_for_byte_and_decoded_back() {
    let vectors: Value =
        serde_json::from_str(&reference_data_text("protocols/l2unity-vectors.json")).unwrap();
    assert_reproduced!(ServerPacket, vectors["server"], 70);
    assert_reproduced!(ClientPacket, vectors["client"], 32);
}
