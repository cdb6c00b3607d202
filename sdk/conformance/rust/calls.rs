//! Turns a scenario's calls into the protocol's messages.

use marchland::Vec3;
use marchland::client::{Request, View};
use marchland::wire::{Button, Hello, Portion};
use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> i32 {
    value.as_i64().unwrap_or_default() as i32
}

pub fn hello(options: &Value) -> Hello {
    let mut hello =
        Hello::returning(text(&options["name"]), text(&options["secret"])).with_catalog().with_ticks();
    hello.password = text(&options["password"]).into();
    hello.sign_up = options["sign_up"] == true;
    hello.token = text(&options["token"]).into();
    hello.lobby = options["lobby"] == true;
    hello
}

pub fn request(call: &str, args: &Value, view: &View) -> Request {
    let portion = |stack: &Value, count: &Value| {
        let mut portion = Portion::default();
        portion.stack = text(stack).into();
        portion.count = number(count).unsigned_abs();
        portion
    };
    match call {
        "go_to" => {
            let position: [f32; 3] =
                serde_json::from_value(args[0].clone()).expect("a position has three numbers");
            Request::GoTo(Vec3::from(position).into())
        }
        "select" => Request::Target(number(&args[0])),
        "act" => Request::cast(text(&args[0]), number(&args[1])),
        "auto_attack" => Request::auto_attack(Button::Primary, number(&args[0])),
        "pick_up" => Request::PickUp(number(&args[0])),
        "drop" => Request::Drop(portion(&args[0], &args[1])),
        "offer_trade" => {
            let portions = args[1].as_array().into_iter().flatten();
            Request::offer(number(&args[0]), portions.map(|it| portion(&it["stack"], &it["count"])))
        }
        "accept_trade" => Request::Accept(view.trading().theirs.as_ref().map_or(0, |offer| offer.number)),
        "invite" => Request::Invite(text(&args[0]).into()),
        "join_party" => Request::JoinParty(text(&args[0]).into()),
        "say" => Request::say(text(&args[0])),
        "whisper" => Request::whisper(text(&args[0]), text(&args[1])),
        "talk" => Request::talk(number(&args[0]), text(&args[1])),
        "send_custom" => Request::custom(text(&args[0]), &args[1].to_string()),
        "press_button" => {
            let values = args[2].as_object().into_iter().flatten();
            let values: Vec<_> = values.map(|(id, value)| (id.as_str(), text(value))).collect();
            Request::press(text(&args[0]), text(&args[1]), &values)
        }
        "close_window" => Request::CloseWindow(text(&args[0]).into()),
        _ => panic!("the driver has no call {call:?}"),
    }
}
