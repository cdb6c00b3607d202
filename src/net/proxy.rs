//! Learning a client's address from a proxy that is trusted to tell it.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use ipnet::IpNet;
use ppp::{v1, v2};
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_V1_BYTES: usize = 107;
/// The byte after a version 2 header's prefix, when the proxy has connected for itself, as in a health check.
const V2_LOCAL: u8 = 0x20;
/// Stands for a client whose proxy gave no readable address. The proxy's own address would have no limits.
const UNKNOWN_CLIENT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

#[derive(Clone, Default)]
pub struct TrustedProxies(pub Vec<IpNet>);

impl TrustedProxies {
    pub fn trusts(&self, address: IpAddr) -> bool {
        self.0.iter().any(|net| net.contains(&address))
    }

    /// The client behind `peer`, given the values of `X-Forwarded-For`. Each proxy appends its own peer, so
    /// the list is read from the right, and only for as long as the proxy that wrote an entry is trusted.
    pub fn client_address<'a>(
        &self,
        peer: SocketAddr,
        values: impl DoubleEndedIterator<Item = &'a [u8]>,
    ) -> SocketAddr {
        let hops = values.rev().flat_map(|value| value.rsplit(|byte| *byte == b','));
        let mut client = peer;
        for hop in hops.map(<[u8]>::trim_ascii).filter(|hop| !hop.is_empty()) {
            if !self.trusts(client.ip()) {
                break;
            }
            let Some(address) = parse_hop(hop) else { return UNKNOWN_CLIENT };
            client = canonical(address);
        }
        client
    }
}

/// One address of `X-Forwarded-For`, with or without a port, brackets or an IPv6 zone.
fn parse_hop(hop: &[u8]) -> Option<SocketAddr> {
    let hop = str::from_utf8(hop).ok()?;
    hop.parse().ok().or_else(|| {
        let address = hop.strip_prefix('[').unwrap_or(hop).split([']', '%']).next()?;
        Some(SocketAddr::new(address.parse().ok()?, 0))
    })
}

/// Turns an IPv4-mapped address into IPv4. A socket on `[::]` shows IPv4 clients as IPv6 addresses, which no IPv4
/// network would contain.
pub fn canonical(address: SocketAddr) -> SocketAddr {
    SocketAddr::new(address.ip().to_canonical(), address.port())
}

/// Reads a PROXY header of either version, and not a byte more. `None` if the header names no client.
pub async fn read_header(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<SocketAddr>> {
    let invalid = || io::Error::new(ErrorKind::InvalidData, "it did not begin with a PROXY header");
    let mut bytes = vec![0; v2::PROTOCOL_PREFIX.len()];
    stream.read_exact(&mut bytes).await?;
    let client: Option<SocketAddr> = if bytes == v2::PROTOCOL_PREFIX {
        let fixed = stream.read_u32().await?;
        bytes.extend(fixed.to_be_bytes());
        let length = u64::from(fixed & 0xffff);
        if stream.take(length).read_to_end(&mut bytes).await? as u64 != length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        // The specification says to ignore the rest, which need not fit the address family that it names.
        if bytes[v2::PROTOCOL_PREFIX.len()] == V2_LOCAL {
            return Ok(None);
        }
        match v2::Header::try_from(&bytes[..]).map_err(|_| invalid())?.addresses {
            v2::Addresses::IPv4(it) => Some((it.source_address, it.source_port).into()),
            v2::Addresses::IPv6(it) => Some((it.source_address, it.source_port).into()),
            v2::Addresses::Unspecified | v2::Addresses::Unix(_) => None,
        }
    } else {
        while bytes.starts_with(b"PROXY ") && !bytes.ends_with(b"\n") && bytes.len() < MAX_V1_BYTES {
            bytes.push(stream.read_u8().await?);
        }
        // The rest of such a line is to be ignored too.
        if bytes.starts_with(b"PROXY UNKNOWN") && bytes.ends_with(b"\r\n") {
            return Ok(None);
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

    fn client(peer: &str, values: &[&[u8]]) -> String {
        let proxies = TrustedProxies(vec!["10.0.0.0/8".parse().unwrap()]);
        proxies.client_address(format!("{peer}:1").parse().unwrap(), values.iter().copied()).ip().to_string()
    }

    #[test]
    fn a_forwarded_address_is_believed_only_from_trusted_hands() {
        assert_eq!(client("192.0.2.1", &[b"192.0.2.9"]), "192.0.2.1");
        assert_eq!(client("192.0.2.1", &[b"unknown"]), "192.0.2.1");
        assert_eq!(client("10.0.0.1", &[]), "10.0.0.1");
        assert_eq!(client("10.0.0.1", &[b"192.0.2.66, 192.0.2.9"]), "192.0.2.9");
        assert_eq!(client("10.0.0.1", &[b"192.0.2.66", b"[2001:db8::9]:5,10.0.0.2"]), "2001:db8::9");
    }

    #[test]
    fn nothing_that_a_client_writes_hides_the_address_that_the_proxy_appended() {
        for own in [&b"\xff"[..], "é".as_bytes(), b"", b",,", b"\"", b"[", b"unknown", b"10.0.0.3"] {
            assert_eq!(client("10.0.0.1", &[&[own, b", 192.0.2.9"].concat()]), "192.0.2.9");
            assert_eq!(client("10.0.0.1", &[own, b"192.0.2.9", b"10.0.0.2"]), "192.0.2.9");
        }
    }

    #[test]
    fn an_appended_address_is_read_in_every_form_and_is_never_taken_for_the_proxy() {
        for (appended, address) in [
            ("192.0.2.9:5", "192.0.2.9"),
            ("\t192.0.2.9 , ", "192.0.2.9"),
            ("::ffff:192.0.2.9", "192.0.2.9"),
            ("2001:db8::9", "2001:db8::9"),
            ("[2001:db8::9]", "2001:db8::9"),
            ("fe80::9%eth0", "fe80::9"),
            ("[fe80::9%eth0]:5", "fe80::9"),
            ("unknown", "0.0.0.0"),
            ("é", "0.0.0.0"),
        ] {
            assert_eq!(client("10.0.0.1", &[b"192.0.2.66", appended.as_bytes()]), address, "{appended}");
        }
    }

    const IPV4: &[u8] = &[192, 0, 2, 9, 10, 0, 0, 1, 0, 5, 0, 7];

    fn v2_header(command: u8, family: u8, block: &[u8]) -> Vec<u8> {
        [v2::PROTOCOL_PREFIX, &[command, family], &(block.len() as u16).to_be_bytes(), block].concat()
    }

    #[tokio::test]
    async fn a_header_of_either_version_is_read_exactly() {
        let client = Some("192.0.2.9:5".parse().unwrap());
        let mapped = Ipv4Addr::new(192, 0, 2, 9).to_ipv6_mapped().octets();
        for (header, client) in [
            (b"PROXY TCP4 192.0.2.9 10.0.0.1 5 7\r\n".to_vec(), client),
            (b"PROXY TCP6 2001:db8::9 ::1 5 7\r\n".into(), "[2001:db8::9]:5".parse().ok()),
            (b"PROXY UNKNOWN\r\n".into(), None),
            (b"PROXY UNKNOWN a b c d e f \xff\r\n".into(), None),
            (v2_header(0x21, 0x11, IPV4), client),
            (v2_header(0x21, 0x11, &[IPV4, &[0xea, 0, 2, 1, 2]].concat()), client),
            (v2_header(0x21, 0x21, &[&mapped[..], &[0; 16], &[0, 5, 0, 7]].concat()), client),
            (v2_header(0x21, 0x31, &[0; 216]), None),
            (v2_header(0x21, 0x00, &[]), None),
            (v2_header(0x20, 0x00, &[]), None),
            (v2_header(0x20, 0x11, &[]), None),
            (v2_header(0x20, 0x11, IPV4), None),
            (v2_header(0x20, 0xff, &[7; 1000]), None),
        ] {
            let mut stream = &[&header, &b"rest"[..]].concat()[..];
            assert_eq!((read_header(&mut stream).await.unwrap(), stream), (client, &b"rest"[..]));
        }
    }

    #[tokio::test]
    async fn a_partial_or_unknown_header_is_refused() {
        for header in [
            b"GET / HTTP/1.1\r\n".to_vec(),
            b"PROXY TCP4 192.0.2.9 10.0.0.1 5 7\n".into(),
            [&b"PROXY UNKNOWN"[..], &[b' '; 93], b"\r\n"].concat(),
            v2_header(0x20, 0x11, IPV4)[..20].into(),
            v2_header(0x21, 0x11, &[]),
            v2_header(0x21, 0x41, IPV4),
            v2_header(0x22, 0x11, IPV4),
            v2_header(0x30, 0x11, IPV4),
        ] {
            assert!(read_header(&mut &header[..]).await.is_err(), "{header:?}");
        }
    }
}
