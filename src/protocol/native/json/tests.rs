use prost_reflect::{MapKey, Value as Field};
use serde_json::json;

use super::*;
use crate::protocol::Request;
use crate::protocol::native::requests;
use crate::protocol::native::wire::client_message::Kind as RequestKind;
use crate::protocol::native::wire::{Notice, Point, notice};

#[test]
fn every_form_that_the_mapping_allows_gives_the_same_message() {
    for (text, canonical) in [
        (
            r#"{"hello": {"name": "Ada", "secret": null, "appearance": null}}"#,
            json!({"hello": {"name": "Ada"}}),
        ),
        (r#"{"chat": {"channel": null}}"#, json!({"chat": {}})),
        (r#"{"offer": {"portions": null, "with": null}}"#, json!({"offer": {}})),
        (r#"{"hello": null, "target": 0, "ping": null}"#, json!({"target": 0})),
        (r#"{"chat": {"channel": 2}}"#, json!({"chat": {"channel": "CHANNEL_WHISPER"}})),
        (r#"{"chat": {"channel": 2.0}}"#, json!({"chat": {"channel": "CHANNEL_WHISPER"}})),
        (
            r#"{"auto_attack": {"button": "BUTTON_TERTIARY"}}"#,
            json!({"autoAttack": {"button": "BUTTON_TERTIARY"}}),
        ),
        (r#"{"pick\u0055p": "\u0037"}"#, json!({"pickUp": 7})),
        (r#"{"target": "-2147483648"}"#, json!({"target": i32::MIN})),
        (r#"{"target": 12.000}"#, json!({"target": 12})),
        (r#"{"target": -0}"#, json!({"target": 0})),
        (r#"{"accept": 4.294967295e9}"#, json!({"accept": u32::MAX})),
        (r#"{"ping": "1.5E3"}"#, json!({"ping": "1500"})),
        (r#"{"ping": 18446744073709551615}"#, json!({"ping": "18446744073709551615"})),
        (r#"{"ping": "9007199254740993"}"#, json!({"ping": "9007199254740993"})),
        (r#"{"play": {"appearance": {"hair": "-1e1"}}}"#, json!({"play": {"appearance": {"hair": -10}}})),
        (
            r#"{"offer": {"portions": [{"count": "2e0"}, {"count": null}]}}"#,
            json!({"offer": {"portions": [{"count": 2}, {}]}}),
        ),
        (r#"{"steer": {"x": "25e-2", "y": 0, "z": -1}}"#, json!({"steer": {"x": 0.25, "z": -1.0}})),
        (r#"{"turn": 3.4028235e38}"#, json!({"turn": f32::MAX})),
        (r#"{"target": 1, "target": 2}"#, json!({"target": 2})),
        (r#"{"pick_up": 1, "pickUp": 2}"#, json!({"pickUp": 2})),
        (r#"{"pickUp": 1, "pick_up": 2}"#, json!({"pickUp": 2})),
        (
            r#"{"later": [{"a": null}], "chat": {"text": "\ud83d\ude00", "font": 1}}"#,
            json!({"chat": {"text": "😀"}}),
        ),
        (r#" { "respawn" : false , "kick" : null } "#, json!({"respawn": false})),
    ] {
        assert_eq!(decode(text).map(|message| json!(message)), Ok(canonical), "{text}");
    }
    for name in ["NaN", "Infinity", "-Infinity"] {
        let Some(RequestKind::Turn(heading)) = decode(&json!({"turn": name}).to_string()).unwrap().kind
        else {
            panic!("{name} is not a turn")
        };
        assert_eq!(heading.to_string().replace("inf", "Infinity"), name);
    }
}

#[test]
fn what_the_mapping_forbids_is_refused_with_its_place() {
    for (text, cause) in [
        (r#"{"turn": NaN}"#, "line 1 column 10"),
        (r#"{"turn": 1,}"#, "not JSON"),
        (r#"{"turn": 1} {}"#, "not JSON"),
        ("null", "one request"),
        ("[]", "one request"),
        (r#"{"turn": 1, "target": 2}"#, "one request"),
        (r#"{"target": 0.5}"#, "`target`"),
        (r#"{"target": "1e-1"}"#, "`target`"),
        (r#"{"target": ""}"#, "`target`"),
        (r#"{"target": " 1"}"#, "`target`"),
        (r#"{"target": "1 "}"#, "`target`"),
        (r#"{"target": 2147483648}"#, "`target`"),
        (r#"{"accept": -1}"#, "`accept`"),
        (r#"{"ping": "18446744073709551616"}"#, "`ping`"),
        (r#"{"turn": 3.5e38}"#, "`turn`"),
        (r#"{"turn": "1e999"}"#, "`turn`"),
        (r#"{"turn": "inf"}"#, "`turn`"),
        (r#"{"respawn": "true"}"#, "`respawn`"),
        (r#"{"respawn": 1}"#, "`respawn`"),
        (r#"{"chat": "Hi"}"#, "`chat`"),
        (r#"{"chat": {"text": 7}}"#, "`chat.text`"),
        (r#"{"chat": {"channel": true}}"#, "`chat.channel`"),
        (r#"{"chat": {"text": "\ud83d"}}"#, "`chat.text`"),
        (r#"{"offer": {"portions": [null]}}"#, "`offer.portions`"),
        (r#"{"offer": {"portions": {}}}"#, "`offer.portions`"),
        (r#"{"play": {"appearance": {"hair": null}}}"#, "`play.appearance`"),
    ] {
        let error = decode(text).expect_err(text);
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn an_unknown_enum_value_is_an_unknown_request_and_never_the_default() {
    for value in [json!("SOMETHING_NEW"), json!("channel_say"), json!(""), json!(77), json!(-5)] {
        for message in [
            json!({"chat": {"channel": value, "text": "For the guild only"}}),
            json!({"act": {"button": value}}),
            json!({"autoAttack": {"button": value}}),
        ] {
            let bytes = decode(&message.to_string()).unwrap().encode_length_delimited_to_vec();
            assert_eq!(
                requests::decode(&bytes, u32::MAX),
                Ok(Some((Request::Unknown, bytes.len()))),
                "{message}"
            );
        }
    }
    assert!(DESCRIPTORS.all_enums().all(|values| values.get_value(UNKNOWN_ENUM_NUMBER).is_none()));
}

/// A message in which each field is unset, zero or something else, at random.
fn random_message(descriptor: MessageDescriptor, rng: &mut fastrand::Rng) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        let value = match field.kind() {
            _ if rng.u8(..field.containing_oneof().map_or(2, |oneof| oneof.fields().len() as u8 + 1)) > 0 => {
                continue;
            }
            Kind::Message(entry) if field.is_map() => {
                let value = random_value(entry.map_entry_value_field().kind(), rng);
                Field::Map([(MapKey::String("some_key".into()), value)].into())
            }
            kind if field.is_list() => Field::List(vec![random_value(kind, rng)]),
            kind => random_value(kind, rng),
        };
        message.set_field(&field, value);
    }
    message
}

fn random_value(kind: Kind, rng: &mut fastrand::Rng) -> Field {
    match kind {
        Kind::Message(descriptor) => Field::Message(random_message(descriptor, rng)),
        _ if rng.bool() => Field::default_value(&kind),
        Kind::Enum(values) => Field::EnumNumber(rng.i32(0..values.values().len() as i32)),
        Kind::Bool => Field::Bool(true),
        Kind::String => Field::String("\"Ада\"\n".into()),
        Kind::Float => Field::F32(rng.f32()),
        Kind::Int32 | Kind::Sint32 => Field::I32(rng.i32(..)),
        Kind::Uint32 => Field::U32(rng.u32(..)),
        Kind::Uint64 => Field::U64(rng.u64(..)),
        _ => panic!("the protocol has gained a field of type {kind:?}"),
    }
}

#[test]
fn random_messages_agree_with_a_second_implementation_in_both_directions() {
    for seed in 0..1000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let frame = random_message(descriptor("ServerFrame"), &mut rng).encode_to_vec();
        let written: Value = serde_json::from_str(&encode(&frame)).unwrap();
        assert_eq!(
            written,
            serde_json::from_str::<Value>(&encode_by_reflection(&frame)).unwrap(),
            "seed {seed}"
        );

        let request: ClientMessage = random_message(CLIENT_MESSAGE.clone(), &mut rng).transcode_to().unwrap();
        assert_eq!(decode(&serde_json::to_string(&request).unwrap()), Ok(request), "seed {seed}");
    }
}

#[test]
fn floats_that_are_not_finite_and_nameless_enum_values_are_written_as_the_mapping_says() {
    let point = Point { x: f32::NAN, y: f32::INFINITY, z: f32::NEG_INFINITY };
    for (kind, expected) in [
        (
            notice::Kind::Corrected(point),
            json!({"corrected": {"x": "NaN", "y": "Infinity", "z": "-Infinity"}}),
        ),
        (notice::Kind::Done(99), json!({"done": 99})),
    ] {
        let frame =
            ServerFrame { notices: vec![Notice { kind: Some(kind), request_id: 0 }], ..Default::default() };
        let written: Value = serde_json::from_str(&encode(&frame.encode_to_vec())).unwrap();
        assert_eq!(written, json!({"notices": [expected]}));
    }
}

#[test]
fn damaged_messages_never_panic() {
    let samples = [
        r#"{"hello": {"version": 1, "name": "Ада", "sign_up": true, "appearance": {"hair": "-2e0"}, "token": null}}"#,
        r#"{"offer": {"with": 5.0, "portions": [{"stack": "a", "count": "19"}]}}"#,
        r#"{"chat": {"channel": "CHANNEL_PARTY", "text": "\u00e9"}, "goTo": null}"#,
    ];
    let mut accepted = 0;
    for seed in 0..5000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = samples[rng.usize(..samples.len())].as_bytes().to_vec();
        crate::fuzz::mutate(&mut bytes, &mut rng);
        accepted += u32::from(decode(&String::from_utf8_lossy(&bytes)).is_ok());
    }
    assert!((1..5000).contains(&accepted), "{accepted}");
}
