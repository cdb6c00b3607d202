//! Connecting to NATS, and moving to another of its servers when one falls silent.

use std::time::Duration;

use async_nats::{Client, ConnectOptions, ReconnectToServer, Server, ServerAddr, Subject};
use futures_util::future::select_ok;
use percent_encoding::percent_decode_str;
use rustls::RootCertStore;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::endpoint::Endpoint;
use crate::model::NodeId;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const RECONNECT_EVERY: Duration = Duration::from_millis(200);
/// The time between pings. The client leaves a server after three unanswered pings, which must be well within a lease.
const PING_EVERY: Duration = Duration::from_millis(300);
const BAD_URL_MESSAGE: &str = "the URL must be like nats://user:password@host:4222, or begin with tls://, with anything but letters \
                    and digits in the password percent-encoded";

/// Returns the subject on which a node of a cluster receives its messages.
pub fn subject(cluster_id: &str, node: NodeId) -> Subject {
    format!("marchland.{cluster_id}.{}", node.0).into()
}

/// Connects to NATS. The URL may list several servers, with commas. The credentials of the first are used for all.
pub async fn connect(endpoint: &Endpoint, name: String) -> Result<Client, String> {
    let given_servers: Vec<_> =
        endpoint.url.split(',').map(parse_server_url).collect::<Option<_>>().ok_or(BAD_URL_MESSAGE)?;
    let percent_decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let mut options = match (given_servers[0].username(), given_servers[0].password()) {
        (Some(user), Some(password)) => {
            ConnectOptions::with_user_and_password(percent_decode(user), percent_decode(password))
        }
        (Some(token), None) => ConnectOptions::with_token(percent_decode(token)),
        _ => ConnectOptions::new(),
    };
    // With no file of authorities, TLS is used if the URL or the server asks for it, with the system's authorities.
    if let Some(file) = &endpoint.ca_file {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(Endpoint::read_ca_file(file)?);
        let tls = Endpoint::tls_builder().with_root_certificates(roots).with_no_client_auth();
        options = options.require_tls(true).tls_client_config(tls);
    }
    // The client logs its servers' URLs.
    let servers: Vec<_> =
        given_servers.into_iter().map(without_credentials).collect::<Option<_>>().ok_or(BAD_URL_MESSAGE)?;
    let addresses: Vec<_> =
        servers.iter().map(|server| format!("{}:{}", server.host(), server.port())).collect();
    options
        .name(name)
        .custom_inbox_prefix("marchland.inbox")
        .connection_timeout(CONNECT_TIMEOUT)
        .request_timeout(Some(CONNECT_TIMEOUT))
        .ping_interval(PING_EVERY)
        .reconnect_delay_callback(|attempts| if attempts > 1 { RECONNECT_EVERY } else { Duration::ZERO })
        // The task is there because the callback's future must be `Sync`.
        .reconnect_to_server_callback(|pool, _| async {
            tokio::spawn(first_responsive_server(pool)).await.ok()?
        })
        .connect(servers)
        .await
        .map_err(|error| format!("{error} (at {})", addresses.join(", ")))
}

/// Parses a server's URL, which must have no path. A password with a bare `/`, `?` or `#` ends the host early, and
/// would be shown as a part of the host.
fn parse_server_url(url: &str) -> Option<ServerAddr> {
    let server: ServerAddr = url.trim().parse().ok()?;
    let parts = server.clone().into_inner();
    let is_bare = matches!(parts.path(), "" | "/") && parts.query().is_none() && parts.fragment().is_none();
    (parts.has_host() && is_bare).then_some(server)
}

fn without_credentials(server: ServerAddr) -> Option<ServerAddr> {
    let mut url = server.into_inner();
    url.set_password(None).ok()?;
    url.set_username("").ok()?;
    ServerAddr::from_url(url).ok()
}

/// Picks the server that first sends its greeting. A hung server still accepts connections, so the client might pick
/// it again and wait for most of a lease. A server that has failed lately starts late, so that a server that greets
/// and then refuses cannot win for ever.
async fn first_responsive_server(pool: Vec<Server>) -> Option<ReconnectToServer> {
    if pool.len() < 2 {
        return None;
    }
    let fewest_failures = pool.iter().map(|server| server.failed_attempts).min()?;
    let greetings = pool.into_iter().map(|server| {
        Box::pin(async move {
            sleep(RECONNECT_EVERY * (server.failed_attempts - fewest_failures).min(4) as u32).await;
            TcpStream::connect((server.addr.host(), server.addr.port())).await?.read_u8().await?;
            Ok::<_, std::io::Error>(server.addr)
        })
    });
    let (addr, _) = timeout(CONNECT_TIMEOUT, select_ok(greetings)).await.ok()?.ok()?;
    Some(ReconnectToServer { addr, delay: None })
}
