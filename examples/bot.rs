//! A bot that joins a running server, says hello, runs two metres east, and leaves.
//!
//!     cargo run --example bot -- 127.0.0.1:7777

use marchland::Vec3;
use marchland::client::{Client, ClientError, Request};
use marchland::wire::Hello;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ClientError> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into());
    let mut bot = Client::join(address, Hello::new(&format!("Bot {}", std::process::id()))).await?;
    let start = bot.view().me().expect("it has joined").position();
    bot.send(Request::say("Hello from Rust")).await?;
    bot.send(Request::Steer(Vec3::X.into())).await?;
    bot.until(|view| view.me().is_some_and(|me| me.position().x >= start.x + 2.0)).await?;
    println!("ran from {start}, past {} others", bot.view().entities().count() - 1);
    Ok(())
}
