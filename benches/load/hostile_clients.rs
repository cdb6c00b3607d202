//! Clients that stop reading, trickle, flood and guess. Each comes back a tenth of a second after it is cut off.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::client::{Client, Request};
use marchland::wire::{ClientMessage, Hello};
use prost::Message;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpSocket;
use tokio::time::{sleep, timeout};

const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
enum Misbehaviour {
    StopsReading,
    Trickles,
    Floods,
    Guesses,
}

/// Returns how many times each kind was cut off or refused.
pub fn run_hostile_clients(server: SocketAddr, time: Duration) -> BTreeMap<String, u32> {
    let outcome_counts = RefCell::new(BTreeMap::new());
    let run_client = async |(kind, number)| {
        for round in 0.. {
            let outcome = match kind {
                Misbehaviour::Guesses => {
                    guess_password(server, (number + 20 * round) % crate::siege::SIGN_UPS).await
                }
                _ => misbehave(server, kind, number)
                    .await
                    .map_or_else(|_| format!("{kind:?}: cut off"), |never| match never {}),
            };
            *outcome_counts.borrow_mut().entry(outcome).or_default() += 1;
            sleep(PAUSE).await;
        }
    };
    let kinds = [
        (Misbehaviour::StopsReading, 200),
        (Misbehaviour::Trickles, 200),
        (Misbehaviour::Floods, 50),
        (Misbehaviour::Guesses, 20),
    ];
    let all = kinds.into_iter().flat_map(|(kind, count)| (0..count).map(move |number| (kind, number)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { timeout(time, join_all(all.map(run_client))).await.ok() });
    outcome_counts.take()
}

/// The guesses go round so many accounts that the limit on each does not spare the hasher.
async fn guess_password(server: SocketAddr, account: usize) -> String {
    let joined =
        Client::join(server, Hello::with_password(&format!("member{account}"), "a wrong guess")).await;
    format!("Guesses: {}", joined.err().expect("it is wrong"))
}

async fn misbehave(server: SocketAddr, kind: Misbehaviour, number: usize) -> io::Result<Infallible> {
    let frame = |request| ClientMessage::from(request).encode_length_delimited_to_vec();
    let socket = TcpSocket::new_v4()?;
    let name = format!("{kind:?}{number}");
    socket.set_recv_buffer_size(4096)?;
    let mut stream = socket.connect(server).await?;
    let hello = frame(Request::Hello(Hello::returning(&name, &"s".repeat(32))));
    let (first, again, pause) = match kind {
        Misbehaviour::Trickles => (vec![0xff, 0x1f], vec![0], PAUSE),
        // It has as much sent to it as it may ask for.
        Misbehaviour::StopsReading => {
            let pings = frame(Request::Ping(u64::MAX)).repeat(50);
            (hello, [frame(Request::whisper(&name, &"a".repeat(1000))), pings].concat(), 2 * PAUSE)
        }
        _ => {
            (hello, [Request::Turn(1.0), Request::Turn(2.0)].map(frame).concat().repeat(1000), Duration::ZERO)
        }
    };
    stream.write_all(&first).await?;
    loop {
        stream.write_all(&again).await?;
        sleep(pause).await;
    }
}
