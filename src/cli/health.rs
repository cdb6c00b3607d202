//! `marchland health`, so that an image needs no other program for its health check.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use marchland::Addresses;

use super::Outcome;

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// The server's HTTP port for players or, if that has TLS, its admin port
    #[arg(long, env = "MARCHLAND_HTTP", value_name = "IP:PORT", default_value_t = Addresses::default().http)]
    http: SocketAddr,
}

pub fn run(Args { mut http }: Args) -> Outcome {
    if http.ip().is_unspecified() {
        http.set_ip(if http.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let answer = ask(http).map_err(|error| format!("no answer from http://{http}/readyz: {error}"))?;
    let (status, reason) =
        (answer.lines().next().unwrap_or_default(), answer.lines().last().unwrap_or_default());
    match status.split(' ').nth(1) {
        Some("200") => Ok(writeln!(io::stdout(), "ready")?),
        Some("503") => {
            Err(format!("http://{http}/readyz answered {status:?}: {}", reason.escape_debug()).into())
        }
        _ => Err(format!("http://{http}/readyz answered {status:?}").into()),
    }
}

fn ask(server: SocketAddr) -> io::Result<String> {
    let (mut stream, mut answer) = (TcpStream::connect_timeout(&server, TIMEOUT)?, Vec::new());
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
    // What is not a Marchland HTTP port may say something, and then not close.
    match stream.take(1024).read_to_end(&mut answer) {
        Err(error) if answer.is_empty() => Err(error),
        _ => Ok(String::from_utf8_lossy(&answer).into()),
    }
}
