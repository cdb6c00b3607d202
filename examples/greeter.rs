//! Runs the demo world inside this program, and puts a player in it who greets everyone that comes into view.
//!
//!     cargo run --example greeter
//!     cargo run -- bots --players 3

use std::error::Error;

use marchland::client::{Client, News, Request};
use marchland::wire::Hello;
use marchland::{Config, Content, Server};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let data = tempfile::tempdir()?;
    let server = Server::start(Content::demo(), Config::new(data.path()))?;
    let mut greeter = Client::join(server.addresses().tcp, Hello::new("Greeter")).await?;
    println!("waiting for players on {}", server.addresses().tcp);

    loop {
        let News::Appeared(id) = greeter.next().await? else { continue };
        if let Some(player) = greeter.view().get(id).filter(|it| it.is_player && it.name != "Greeter") {
            println!("{} is at {}", player.name, player.position());
            let greeting = Request::say(&format!("Well met, {}.", player.name));
            greeter.send(greeting).await?;
        }
    }
}
