//! Players who run in circles, send their position ten times a second, and time its coming back in their view.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use marchland::client::{Client, ClientError, News, Request};
use marchland::{Vec2, Vec3};
use tokio::time::{Instant, timeout_at};

const SEND_INTERVAL: Duration = Duration::from_millis(100);
const CIRCLE_RADIUS_M: f32 = 4.0;

pub type Latencies = RefCell<Vec<Duration>>;

pub fn percentiles(mut latencies: Vec<Duration>) -> (Duration, Duration) {
    latencies.sort();
    (latencies[latencies.len() / 2], latencies[latencies.len() * 99 / 100])
}

/// On a square map. Returns when one is disconnected.
pub async fn play(players: Vec<Client>, side_m: f32, latencies: &Latencies) -> ClientError {
    let phase = SEND_INTERVAL / players.len() as u32;
    let runs =
        players.into_iter().zip(0..).map(|(client, number)| run(client, phase * number, side_m, latencies));
    let Err(error) = runs.collect::<FuturesUnordered<_>>().next().await.expect("there are some");
    error
}

async fn run(
    mut client: Client,
    phase: Duration,
    side_m: f32,
    latencies: &Latencies,
) -> Result<Infallible, ClientError> {
    let (start, id) = client.view().me().map(|me| (me.position(), me.id)).expect("it has entered");
    let inward = (Vec2::splat(side_m / 2.0) - Vec2::new(start.x, start.z)).normalize_or(Vec2::X);
    let (mut due, mut sent, mut angle) = (Instant::now() + phase, VecDeque::<(Vec3, Instant)>::new(), 0.0);
    loop {
        match timeout_at(due, client.next()).await.ok().transpose()? {
            Some(News::Moved(moved)) if moved == id => {
                let shown = client.view().me().expect("it has entered").position();
                let seen =
                    sent.iter().rposition(|(point, _)| point.distance(shown) < 0.05).map_or(0, |at| at + 1);
                latencies.borrow_mut().extend(sent.drain(..seen).map(|(_, at)| at.elapsed()));
            }
            Some(_) => {}
            None => {
                (due, angle) = (due + SEND_INTERVAL, angle + 0.1);
                let offset = (inward - Vec2::from_angle(angle).rotate(inward)) * CIRCLE_RADIUS_M;
                let point =
                    (start + Vec3::new(offset.x, 0.0, offset.y)).clamp(Vec3::ZERO, Vec3::splat(side_m - 0.1));
                sent.push_back((point, Instant::now()));
                client.send(Request::MoveTo(point.into())).await?;
            }
        }
    }
}
