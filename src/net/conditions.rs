//! A simulated bad line, for development: delay, jitter and loss on every connection.

use std::io;
use std::net::Ipv4Addr;
use std::str::FromStr;
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::{Either, select};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

const MAX_DELAY: Duration = Duration::from_secs(10);
/// What TCP waits beyond a round trip before it sends a lost packet again. This is Linux's least.
const RETRANSMISSION_WAIT: Duration = Duration::from_millis(200);
/// The payload of a packet on Ethernet. Each packet is delayed or lost by itself.
const PACKET_BYTES: usize = 1460;
/// The most packets on their way in one direction. A sender that is ahead by more has to wait, as for TCP's window.
const WINDOW_PACKETS: usize = 512;

/// How bad the simulated line is, in each direction.
///
/// ```
/// let conditions: marchland::NetworkConditions = "delay=150ms,jitter=30ms,loss=1%".parse()?;
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetworkConditions {
    delay: Duration,
    jitter: Duration,
    /// The share of packets that are lost, from 0 to 1.
    loss: f64,
}

impl FromStr for NetworkConditions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut conditions = Self::default();
        for setting in text.split(',').map(str::trim) {
            match setting.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
                Some(("delay", value)) => conditions.delay = parse_time("delay", value)?,
                Some(("jitter", value)) => conditions.jitter = parse_time("jitter", value)?,
                Some(("loss", value)) => conditions.loss = parse_loss(value)?,
                _ => return Err(format!("{setting:?} is not like delay=150ms, jitter=30ms or loss=1%")),
            }
        }
        Ok(conditions)
    }
}

fn parse_time(name: &str, value: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(value).ok().filter(|time| *time <= MAX_DELAY);
    time.ok_or_else(|| format!("{name} is {value:?}; give a time of up to {MAX_DELAY:?}, like 150ms"))
}

fn parse_loss(value: &str) -> Result<f64, String> {
    let percent = value.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    let loss = percent.filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent / 100.0);
    loss.ok_or_else(|| format!("loss is {value:?}; give a share from 0% to 100%, like 1%"))
}

impl NetworkConditions {
    /// Puts the line between `client` and the returned stream. That is a real socket, so the rest of the server
    /// treats it like any other.
    pub(super) async fn apply(self, client: TcpStream) -> io::Result<TcpStream> {
        let (server_end, relay_end) = socket_pair().await?;
        let mut rng = Rng::with_seed(getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?);
        let (from_client, to_client) = client.into_split();
        let (from_server, to_server) = relay_end.into_split();
        let upstream = Box::pin(self.relay(from_client, to_server, rng.fork()));
        let downstream = Box::pin(self.relay(from_server, to_client, rng));
        // The relay ends with the server's side, whether or not the client ever closes its own.
        tokio::spawn(async move {
            if let Either::Left(((), downstream)) = select(upstream, downstream).await {
                downstream.await;
            }
        });
        Ok(server_end)
    }

    /// Carries one direction until it ends. The end of the stream is delayed like its bytes.
    async fn relay(self, mut from: OwnedReadHalf, mut to: OwnedWriteHalf, mut rng: Rng) {
        let (sender, mut in_flight) = mpsc::channel(WINDOW_PACKETS);
        let read = async move {
            loop {
                let mut packet = Vec::with_capacity(PACKET_BYTES);
                let has_ended = !from.read_buf(&mut packet).await.is_ok_and(|length| length > 0);
                let arrival = Instant::now() + self.transit_time(&mut rng);
                if sender.send((arrival, packet)).await.is_err() || has_ended {
                    break;
                }
            }
        };
        let write = async move {
            // Packets are written in order, so a late one holds up those behind it.
            while let Some((arrival, packet)) = in_flight.recv().await {
                sleep_until(arrival).await;
                if to.write_all(&packet).await.is_err() {
                    break;
                }
            }
        };
        tokio::join!(read, write);
    }

    fn transit_time(self, rng: &mut Rng) -> Duration {
        let time = (self.delay + self.jitter.mul_f64(2.0 * rng.f64())).saturating_sub(self.jitter);
        if rng.f64() < self.loss { time + 2 * self.delay + RETRANSMISSION_WAIT } else { time }
    }
}

/// Two TCP sockets that are connected to each other over loopback.
async fn socket_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let first = TcpStream::connect(listener.local_addr()?).await?;
    let (second, peer) = listener.accept().await?;
    if peer != first.local_addr()? {
        return Err(io::Error::other("another program connected to the relay's port"));
    }
    first.set_nodelay(true)?;
    second.set_nodelay(true)?;
    Ok((first, second))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transit_ms(conditions: &str) -> Vec<u128> {
        let conditions: NetworkConditions = conditions.parse().unwrap();
        let mut rng = Rng::with_seed(0);
        (0..10_000).map(|_| conditions.transit_time(&mut rng).as_millis()).collect()
    }

    #[test]
    fn jitter_spreads_the_delay_both_ways_and_never_below_zero() {
        let range = |times: Vec<u128>| (*times.iter().min().unwrap(), *times.iter().max().unwrap());
        assert_eq!(range(transit_ms(" jitter = 30ms , delay=150ms")), (120, 179));
        assert_eq!(range(transit_ms("jitter=30ms")), (0, 29));
    }

    #[test]
    fn a_lost_packet_comes_a_round_trip_and_a_wait_later() {
        let times = transit_ms("delay=100ms,loss=2.5%");
        assert!(times.iter().all(|ms| [100, 500].contains(ms)));
        assert!((200..300).contains(&times.iter().filter(|ms| **ms == 500).count()));
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (text, expected) in [
            ("", r#""" is not like delay=150ms"#),
            ("lag=1s", r#""lag=1s" is not like"#),
            ("delay=150", r#"delay is "150"; give a time of up to 10s"#),
            ("jitter=11s", r#"jitter is "11s""#),
            ("loss=0.01", r#"loss is "0.01"; give a share"#),
            ("loss=NaN%", r#"loss is "NaN%""#),
        ] {
            let error = text.parse::<NetworkConditions>().unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
