//! Who hears what, and that it arrives as it was written.

use super::Stage;
use super::worlds::field;
use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::wire::refused::Reason;

#[test]
fn say_carries_over_a_border_a_shout_everywhere_and_a_whisper_to_one() {
    let mut stage = Stage::new(field(""));
    let (ada, near) = (stage.join("Ada", [60.0, 30.0]), stage.join("Near", [75.0, 30.0]));
    let (far, lin) = (stage.join("Far", [30.0, 30.0]), stage.join_l2("Lin", [170.0, 170.0]));
    for request in [
        Request::say("say"),
        Request::shout("shout"),
        Request::whisper("far", "psst"),
        Request::whisper("Nobody", "?"),
    ] {
        stage[ada].send(request);
        stage.ticks(2);
    }
    assert_eq!(stage[ada].heard(), ["say", "shout", "psst"]);
    assert_eq!(stage[near].heard(), ["say", "shout"]);
    assert_eq!(stage[far].heard(), ["shout", "psst"]);
    assert_eq!(stage[lin].heard(), ["shout"]);
    assert_eq!(stage[ada].refusals(), [Reason::NotOnline]);
}

/// Texts of exactly `bytes`, in characters of each width.
fn texts(bytes: usize) -> [String; 4] {
    ["a", "ж", "語", "🐺"]
        .map(|letter| "-".repeat(bytes % letter.len()) + &letter.repeat(bytes / letter.len()))
}

#[test]
fn text_of_any_length_and_script_arrives_whole_in_both_protocols_a_byte_at_a_time() {
    let mut stage = Stage::new(field(""));
    let (ada, lin) = (stage.join("Ада", [30.0, 30.0]), stage.join_l2("林", [30.0, 30.0]));
    stage.ticks(2);
    for who in [ada, lin] {
        (stage[who].sends_per_tick, stage[who].pings) = (1, false);
    }
    for text in [0, 127, 128, 252, 253, 254, 255, 256].into_iter().flat_map(texts) {
        for speaks_l2 in [false, true].into_iter().filter(|speaks_l2| !speaks_l2 || text.len() <= 252) {
            if speaks_l2 {
                stage[lin].send_l2(ClientPacket::SendMessage { text: text.clone() });
            } else {
                stage[ada].send(Request::say(&text));
            }
            stage[if speaks_l2 { ada } else { lin }].ping();
            stage.until(|stage| !stage[ada].heard().is_empty());
            assert_eq!(stage[ada].heard(), [&text]);
            // What overflows an l2unity frame goes on in the next.
            assert_eq!(stage[lin].heard().concat(), text);
            stage[ada].news.clear();
            stage[lin].packets.clear();
            [ada, lin].into_iter().for_each(|who| stage[who].ping());
        }
    }
}

#[test]
fn text_reaches_a_client_that_reads_a_byte_at_a_time() {
    for text in texts(128) {
        let mut stage = Stage::new(field(""));
        let (ada, bob) = (stage.join("Ada", [30.0, 30.0]), stage.join("Bob", [150.0, 30.0]));
        stage[bob].reads_per_write = 1;
        stage[ada].send(Request::whisper("Bob", &text));
        stage.until(|stage| stage[bob].heard().last() == Some(&&*text));
    }
}

#[test]
fn too_much_text_or_too_many_lines_are_refused_and_the_connection_lives() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", [30.0, 30.0]);
    [1024, 1025].into_iter().for_each(|bytes| stage[ada].send(Request::say(&"a".repeat(bytes))));
    (0..31).for_each(|_| stage[ada].send(Request::say("spam")));
    stage.ticks(3);
    assert_eq!(stage[ada].refusals(), [Reason::TooLong, Reason::TooFast, Reason::TooFast]);
    assert_eq!((stage[ada].heard().len(), stage[ada].goodbye()), (30, None));
}
