//! Learning a client's address from a proxy that is trusted to tell it.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use ppp::{v1, v2};
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_V1_BYTES: usize = 107;

#[derive(Clone, Default)]
pub struct Proxies(pub Vec<IpNet>);

impl Proxies {
    pub fn trusts(&self, address: IpAddr) -> bool {
        self.0.iter().any(|net| net.contains(&address))
    }

    /// The client behind `peer`, given the values of `X-Forwarded-For`. Each proxy appends whom it heard from, so
    /// the list is believed from the right, and only for as long as its authors are trusted.
    pub fn client<'a>(
        &self,
        peer: SocketAddr,
        values: impl DoubleEndedIterator<Item = &'a str>,
    ) -> SocketAddr {
        let parse = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|ip| SocketAddr::new(ip, 0))).ok();
        let hops = values.rev().flat_map(|value| value.rsplit(',')).map_while(|hop| parse(hop.trim()));
        hops.map(canonical).fold(peer, |known, hop| if self.trusts(known.ip()) { hop } else { known })
    }
}

/// A socket on `[::]` shows IPv4 clients as IPv6 addresses, which no IPv4 network would contain.
pub fn canonical(address: SocketAddr) -> SocketAddr {
    SocketAddr::new(address.ip().to_canonical(), address.port())
}

/// Reads a PROXY header of either version, and not a byte more. `None` if the proxy speaks for itself.
pub async fn read_header(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<SocketAddr>> {
    let invalid = || io::Error::new(ErrorKind::InvalidData, "it did not begin with a PROXY header");
    let mut bytes = vec![0; v2::PROTOCOL_PREFIX.len()];
    stream.read_exact(&mut bytes).await?;
    let client: Option<SocketAddr> = if bytes == v2::PROTOCOL_PREFIX {
        let fixed = stream.read_u32().await?;
        bytes.extend(fixed.to_be_bytes());
        stream.take(u64::from(fixed & 0xffff)).read_to_end(&mut bytes).await?;
        let header = v2::Header::try_from(&bytes[..]).map_err(|_| invalid())?;
        match header.addresses {
            _ if header.command == v2::Command::Local => None,
            v2::Addresses::IPv4(it) => Some((it.source_address, it.source_port).into()),
            v2::Addresses::IPv6(it) => Some((it.source_address, it.source_port).into()),
            v2::Addresses::Unspecified | v2::Addresses::Unix(_) => None,
        }
    } else {
        while bytes.starts_with(b"PROXY ") && !bytes.ends_with(b"\n") && bytes.len() < MAX_V1_BYTES {
            bytes.push(stream.read_u8().await?);
        }
        match v1::Header::try_from(&bytes[..]).map_err(|_| invalid())?.addresses {
            v1::Addresses::Tcp4(it) => Some((it.source_address, it.source_port).into()),
            v1::Addresses::Tcp6(it) => Some((it.source_address, it.source_port).into()),
            v1::Addresses::Unknown => None,
        }
    };
    Ok(client.map(canonical))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_believed_only_from_trusted_hands() {
        let proxies = Proxies(vec!["10.0.0.0/8".parse().unwrap()]);
        let client = |peer: &str, values: &[&str]| {
            proxies.client(format!("{peer}:1").parse().unwrap(), values.iter().copied()).ip().to_string()
        };
        assert_eq!(client("192.0.2.1", &["192.0.2.9"]), "192.0.2.1");
        assert_eq!(client("10.0.0.1", &["192.0.2.66, 192.0.2.9"]), "192.0.2.9");
        assert_eq!(client("10.0.0.1", &["192.0.2.66", "[2001:db8::9]:5,10.0.0.2"]), "2001:db8::9");
        assert_eq!(client("10.0.0.1", &["192.0.2.66, unknown"]), "10.0.0.1");
    }

    #[tokio::test]
    async fn a_header_of_either_version_is_read_exactly() {
        let binary = |command: u8| {
            [v2::PROTOCOL_PREFIX, &[command, 0x11, 0, 12, 192, 0, 2, 9, 10, 0, 0, 1, 0, 5, 0, 7]].concat()
        };
        let client = Some("192.0.2.9:5".parse().unwrap());
        let text = b"PROXY TCP4 192.0.2.9 10.0.0.1 5 7\r\n".to_vec();
        for (header, client) in [
            (text, client),
            (binary(0x21), client),
            (binary(0x20), None),
            (b"PROXY UNKNOWN\r\n".into(), None),
        ] {
            let mut stream = &[&header, &b"rest"[..]].concat()[..];
            assert_eq!((read_header(&mut stream).await.unwrap(), stream), (client, &b"rest"[..]));
        }
        assert!(read_header(&mut &b"GET / HTTP/1.1\r\n"[..]).await.is_err());
    }
}
