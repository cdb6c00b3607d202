//! `marchland health`, so that an image needs no other program for its health check.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use marchland::Addresses;

use super::Outcome;

const PATIENCE: Duration = Duration::from_secs(3);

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
    let status =
        status_line(http).map_err(|error| format!("no answer from http://{http}/readyz: {error}"))?;
    match status.split(' ').nth(1) {
        Some("200") => Ok(writeln!(io::stdout(), "ready")?),
        _ => Err(format!("http://{http}/readyz answered {:?}", status.trim_end()).into()),
    }
}

fn status_line(server: SocketAddr) -> io::Result<String> {
    let (mut stream, mut line) = (TcpStream::connect_timeout(&server, PATIENCE)?, String::new());
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
    BufReader::new(stream.take(256)).read_line(&mut line)?;
    Ok(line)
}
