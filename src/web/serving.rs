//! One HTTP connection, with the time that it is given.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::rt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;

use crate::model::Limit;
use crate::net::{AcceptedStream, timer};

const MAX_HEADER_BYTES: usize = 64 * 1024;
/// How long a connection takes requests. It then has as long again to finish. This does not limit a WebSocket.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(300);

/// Serves one connection. `timeout` is the time allowed for the headers of each request.
pub async fn serve(
    AcceptedStream { stream, peer, permit: _permit }: AcceptedStream,
    routes: Router,
    timeout: Duration,
) {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(HeaderTimer).header_read_timeout(timeout).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = Box::pin(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if timer::timeout(CONNECTION_LIFETIME, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        timer::timeout(CONNECTION_LIFETIME, connection).await.ok();
    }
}

/// Lets hyper time the headers of a request without counting the server's own stalls.
struct HeaderTimer;

impl rt::Timer for HeaderTimer {
    fn sleep(&self, duration: Duration) -> Pin<Box<dyn rt::Sleep>> {
        Box::pin(HeaderSleep(Box::pin(timer::sleep(duration))))
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn rt::Sleep>> {
        self.sleep(deadline.saturating_duration_since(Instant::now()))
    }
}

struct HeaderSleep(Pin<Box<dyn Future<Output = ()> + Send + Sync>>);

impl rt::Sleep for HeaderSleep {}

impl Future for HeaderSleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}

/// The answer to a connection whose request is not even read.
pub fn too_many_requests(limit: Limit) -> Vec<u8> {
    let head = "HTTP/1.1 429 Too Many Requests\r\nConnection: close\r\nContent-Type: text/plain";
    format!("{head}\r\n\r\n{limit}\n").into()
}
