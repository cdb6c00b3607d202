//! Who hears what, and that it arrives as it was written.

use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::sim::TestWorld;
use crate::sim::worlds::flat_world;
use crate::wire::refused::Reason;

#[test]
fn say_carries_over_a_border_a_shout_everywhere_and_a_whisper_to_one() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [60.0, 30.0]);
    let near = sim.join("Near", [75.0, 30.0]);
    let far = sim.join("Far", [30.0, 30.0]);
    let lin = sim.join_l2("Lin", [170.0, 170.0]);
    for request in [
        Request::say("say"),
        Request::shout("shout"),
        Request::whisper("far", "psst"),
        Request::whisper("Nobody", "?"),
    ] {
        sim[ada].send(request);
        sim.ticks(2);
    }
    assert_eq!(sim[ada].chat_lines(), ["say", "shout", "psst"]);
    assert_eq!(sim[near].chat_lines(), ["say", "shout"]);
    assert_eq!(sim[far].chat_lines(), ["shout", "psst"]);
    assert_eq!(sim[lin].chat_lines(), ["shout"]);
    assert_eq!(sim[ada].refusals(), [Reason::NotOnline]);
}

/// Texts of exactly `bytes`, in characters of each width.
fn texts(bytes: usize) -> [String; 4] {
    ["a", "ж", "語", "🐺"]
        .map(|letter| "-".repeat(bytes % letter.len()) + &letter.repeat(bytes / letter.len()))
}

#[test]
fn text_of_any_length_and_script_arrives_whole_in_both_protocols_a_byte_at_a_time() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ада", [30.0, 30.0]);
    let lin = sim.join_l2("林", [30.0, 30.0]);
    sim.ticks(2);
    for client in [ada, lin] {
        sim[client].upload_bytes_per_tick = 1;
        sim[client].sends_pings = false;
    }
    for text in [0, 127, 128, 252, 253, 254, 255, 256].into_iter().flat_map(texts) {
        for speaks_l2 in [false, true].into_iter().filter(|speaks_l2| !speaks_l2 || text.len() <= 252) {
            if speaks_l2 {
                sim[lin].send_l2(ClientPacket::SendMessage { text: text.clone() });
            } else {
                sim[ada].send(Request::say(&text));
            }
            sim[if speaks_l2 { ada } else { lin }].ping();
            sim.until(|sim| !sim[ada].chat_lines().is_empty());
            assert_eq!(sim[ada].chat_lines(), [&text]);
            // What overflows an l2unity frame goes on in the next.
            assert_eq!(sim[lin].chat_lines().concat(), text);
            sim[ada].view_events.clear();
            sim[lin].l2_packets.clear();
            for client in [ada, lin] {
                sim[client].ping();
            }
        }
    }
}

#[test]
fn text_reaches_a_client_that_reads_a_byte_at_a_time() {
    for text in texts(128) {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [30.0, 30.0]);
        let bob = sim.join("Bob", [150.0, 30.0]);
        sim[bob].read_bytes_per_write = 1;
        sim[ada].send(Request::whisper("Bob", &text));
        sim.until(|sim| sim[bob].chat_lines().last() == Some(&&*text));
    }
}

#[test]
fn too_much_text_or_too_many_lines_are_refused_and_the_connection_lives() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    for bytes in [1024, 1025] {
        sim[ada].send(Request::say(&"a".repeat(bytes)));
    }
    for _ in 0..31 {
        sim[ada].send(Request::say("spam"));
    }
    sim.ticks(3);
    assert_eq!(sim[ada].refusals(), [Reason::TooLong, Reason::TooFast, Reason::TooFast]);
    assert_eq!((sim[ada].chat_lines().len(), sim[ada].disconnect_reason()), (30, None));
}
