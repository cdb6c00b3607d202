//! The conformance driver for the Rust client. `sdk/README.md` describes what it is told and what it answers.

mod calls;
mod session;
mod view;

use std::error::Error;
use std::net::Ipv4Addr;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use self::session::Session;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).ok_or("give the scenario's port")?.parse()?;
    let (from_scenario, mut to_scenario) =
        TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?.into_split();
    let mut lines = BufReader::new(from_scenario).lines();
    let mut session = Session::default();
    loop {
        tokio::select! {
            line = lines.next_line() => match line? {
                Some(line) => session.handle_call(&serde_json::from_str::<Value>(&line)?).await,
                None => return Ok(()),
            },
            news = session.next() => session.handle_news(news).await,
        }
        for answer in session.answers.drain(..) {
            to_scenario.write_all(format!("{answer}\n").as_bytes()).await?;
        }
    }
}
