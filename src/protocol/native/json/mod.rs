//! The native protocol in ProtoJSON, protobuf's canonical JSON.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{
    DescriptorPool, DeserializeOptions, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor,
};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};

use super::wire::{ClientMessage, ServerFrame};

/// Stands for an enum value whose name is unknown. No enum of the protocol uses this number.
const UNKNOWN_ENUM_NUMBER: i32 = -1;

static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/native.descriptors"));
    DescriptorPool::decode(&bytes[..]).expect("the build script wrote them")
});
static CLIENT_MESSAGE: LazyLock<MessageDescriptor> = LazyLock::new(|| descriptor("ClientMessage"));

fn descriptor(name: &str) -> MessageDescriptor {
    DESCRIPTORS.get_message_by_name(&format!("marchland.v1.{name}")).expect("the protocol has that message")
}

/// Reads a client's message. An error names the field but never quotes a value, which could be a password.
pub fn decode(text: &str) -> Result<ClientMessage, String> {
    let json: &RawValue = serde_json::from_str(text)
        .map_err(|error| format!("it is not JSON, at line {} column {}", error.line(), error.column()))?;
    let json = normalize_message(json, &CLIENT_MESSAGE).map_err(|path| invalid_field_message(&path))?;
    let mut track = serde_path_to_error::Track::new();
    let deserializer = serde_path_to_error::Deserializer::new(json, &mut track);
    let options = DeserializeOptions::new();
    match DynamicMessage::deserialize_with_options(CLIENT_MESSAGE.clone(), deserializer, &options) {
        Ok(message) => Ok(message.transcode_to().expect("both come from one schema")),
        Err(_) => Err(invalid_field_message(&track.path().to_string())),
    }
}

fn invalid_field_message(path: &str) -> String {
    match path.trim_matches('.') {
        "" => "it must be a JSON object with one request".into(),
        path => format!("`{path}` has the wrong type, or is out of range"),
    }
}

/// Rewrites what ProtoJSON allows and `prost_reflect` would refuse or misread: repeated keys, unknown names of
/// enum values, and some forms of numbers. Unknown fields are dropped. An error is the path of the faulty field.
fn normalize_message(json: &RawValue, message: &MessageDescriptor) -> Result<Value, String> {
    let entries: BTreeMap<String, &RawValue> = parse(json)?;
    // The values are slices of one text, so this restores their order. Of a field's two spellings, the last wins.
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(_, value)| value.get().as_ptr());
    let mut fields = Map::new();
    for (name, value) in entries {
        let field = message.get_field_by_json_name(&name).or_else(|| message.get_field_by_name(&name));
        if let Some(field) = field
            && value.get() != "null"
        {
            let value = normalize_field(value, &field).map_err(|path| format!(".{name}{path}"))?;
            fields.insert(field.json_name().into(), value);
        }
    }
    Ok(fields.into())
}

fn normalize_field(json: &RawValue, field: &FieldDescriptor) -> Result<Value, String> {
    match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            let kind = entry.map_entry_value_field().kind();
            let entries: BTreeMap<String, &RawValue> = parse(json)?;
            entries.into_iter().map(|(key, value)| Ok((key, normalize_value(value, &kind)?))).collect()
        }
        kind if field.is_list() => {
            let values: Vec<&RawValue> = parse(json)?;
            values.into_iter().map(|value| normalize_value(value, &kind)).collect()
        }
        kind => normalize_value(json, &kind),
    }
}

fn normalize_value(json: &RawValue, kind: &Kind) -> Result<Value, String> {
    if let Kind::Message(message) = kind {
        return normalize_message(json, message);
    }
    let value: Value = parse(json)?;
    let normalized = match (kind, value.as_str()) {
        (Kind::String | Kind::Bytes | Kind::Bool, _) => Some(value),
        (Kind::Float | Kind::Double, Some("NaN" | "Infinity" | "-Infinity")) => Some(value),
        (Kind::Double, _) => number(&value).map(Value::from),
        // Rounding comes before the range is checked, because the largest float is written a little too large.
        (Kind::Float, _) => {
            let float = number(&value).and_then(|number| number.as_f64()).map(|double| double as f32);
            float.filter(|float| float.is_finite()).map(Value::from)
        }
        // Leaving an unknown name out would give the default: a private line of chat would be said aloud.
        (Kind::Enum(values), Some(name)) => match values.get_value_by_name(name) {
            Some(known) => Some(known.number().into()),
            None => integer(&value).or(Some(UNKNOWN_ENUM_NUMBER.into())),
        },
        _ => integer(&value),
    };
    normalized.ok_or_else(String::new)
}

/// Reads a JSON number, quoted or not.
fn number(value: &Value) -> Option<Number> {
    value.as_str().map_or_else(|| value.as_number().cloned(), |text| text.parse().ok())
}

/// Reads a number with no fraction, however it is written: `100`, `100.0` or `"1e2"`.
fn integer(value: &Value) -> Option<Value> {
    let number = number(value)?;
    let whole = number.as_i128().or_else(|| {
        let double = number.as_f64()?;
        (double.fract() == 0.0).then_some(double as i128)
    });
    Number::from_i128(whole?).map(Value::from)
}

fn parse<'a, T: serde::Deserialize<'a>>(json: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(json.get()).map_err(|_| String::new())
}

/// Turns an encoded `ServerFrame` into JSON.
pub fn encode(frame: &[u8]) -> String {
    let message = ServerFrame::decode(frame).expect("the server wrote it");
    let mut json = Vec::with_capacity(4 * frame.len() + 32);
    match message.serialize(&mut serde_json::Serializer::with_formatter(&mut json, RejectNull)) {
        Ok(()) => String::from_utf8(json).expect("JSON is UTF-8"),
        Err(_) => encode_by_reflection(frame),
    }
}

/// Encodes a frame that the faster generated code cannot: one with NaN, infinity or an enum value that has no name.
fn encode_by_reflection(frame: &[u8]) -> String {
    let message = DynamicMessage::decode(descriptor("ServerFrame"), frame).expect("the server wrote it");
    serde_json::to_string(&message).expect("every value has a JSON form")
}

/// A JSON formatter that fails at a float that is not finite, which `serde_json` would write as `null`.
struct RejectNull;

impl serde_json::ser::Formatter for RejectNull {
    fn write_null<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        Err(io::ErrorKind::InvalidData.into())
    }
}

#[cfg(test)]
mod tests;
