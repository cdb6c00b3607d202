//! Connecting to NATS.

use std::time::Duration;

use async_nats::{Client, ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::net::Endpoint;

const CONNECT_PATIENCE: Duration = Duration::from_secs(2);
const RECONNECT_EVERY: Duration = Duration::from_millis(200);
/// The client's own default would take minutes to notice a dead connection.
const PING_EVERY: Duration = Duration::from_secs(1);

/// The URL may list several servers, with commas. The credentials of the first are used for all.
pub async fn connect(endpoint: &Endpoint, name: String) -> Result<Client, String> {
    let servers: Result<Vec<ServerAddr>, _> = endpoint.url.split(',').map(|url| url.trim().parse()).collect();
    let servers =
        servers.map_err(|_| "the URL must be like nats://user:password@host:4222, or begin with tls://")?;
    let text = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let options = match (servers[0].username(), servers[0].password()) {
        (Some(user), Some(password)) => ConnectOptions::with_user_and_password(text(user), text(password)),
        (Some(token), None) => ConnectOptions::with_token(text(token)),
        _ => ConnectOptions::new(),
    };
    // Otherwise it is TLS if the URL or the server says so, with the system's authorities.
    let options = if endpoint.authorities.is_some() {
        options.require_tls(true).tls_client_config(endpoint.tls()?)
    } else {
        options
    };
    options
        .name(name)
        .custom_inbox_prefix("marchland.inbox")
        .connection_timeout(CONNECT_PATIENCE)
        .request_timeout(Some(CONNECT_PATIENCE))
        .ping_interval(PING_EVERY)
        .reconnect_delay_callback(|attempts| if attempts > 1 { RECONNECT_EVERY } else { Duration::ZERO })
        .connect(servers)
        .await
        .map_err(|error| error.to_string())
}
