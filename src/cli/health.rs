//! `marchland health`, so that an image needs no other program for its health check.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use marchland::Addresses;
use ureq::Agent;
use ureq::http::{StatusCode, Version};

use super::CommandResult;

const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_BODY_BYTES: u64 = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// The server's HTTP port for players or, if that has TLS, its admin port
    #[arg(long, env = "MARCHLAND_HTTP", value_name = "IP:PORT", default_value_t = Addresses::default().http)]
    http: SocketAddr,
}

pub fn run(Args { mut http }: Args) -> CommandResult {
    if http.ip().is_unspecified() {
        http.set_ip(if http.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let url = format!("http://{http}/readyz");
    // The check is of this very port, so it goes through no proxy and follows no redirect.
    let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    let agent: Agent = config.timeout_global(Some(TIMEOUT)).build().into();
    let response = agent.get(&url).version(Version::HTTP_10).call();
    let mut response = response.map_err(|error| format!("no answer from {url}: {}", error.into_io()))?;
    let status_line = format!("{:?} {}", response.version(), response.status());
    match response.status() {
        StatusCode::OK => Ok(writeln!(io::stdout(), "ready")?),
        StatusCode::SERVICE_UNAVAILABLE => {
            let body =
                response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_string().unwrap_or_default();
            let reason = body.lines().last().unwrap_or_default();
            Err(format!("{url} answered {status_line:?}: {}", reason.escape_debug()).into())
        }
        _ => Err(format!("{url} answered {status_line:?}").into()),
    }
}
