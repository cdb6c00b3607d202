//! Which site's page sent a request.

use axum::http::{HeaderMap, header};

/// The origin of the page that sent a request, unless that is this server's own. Only browsers send one.
pub fn foreign_origin(headers: &HeaderMap) -> Option<&str> {
    let origin = headers.get(header::ORIGIN)?.to_str().unwrap_or_default();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    // A proxy may have ended TLS, so the server cannot know its own scheme.
    let is_own = match (origin.split_once("://"), host) {
        (Some((scheme, _)), Some(host)) => is_same(origin, &format!("{scheme}://{host}")),
        _ => false,
    };
    (!is_own).then_some(origin)
}

/// Whether `origin` is among a world's `origins`.
pub fn is_listed(origin: &str, origins: &[String]) -> bool {
    origins.iter().any(|listed| listed == "*" || is_same(listed, origin))
}

fn is_same(first: &str, second: &str) -> bool {
    normalize(first) == normalize(second)
}

/// An origin as a browser writes it: in lower case, and without its scheme's default port.
fn normalize(origin: &str) -> String {
    let origin = origin.to_ascii_lowercase();
    let default_port = match origin.split_once("://") {
        Some(("http", _)) => ":80",
        Some(("https", _)) => ":443",
        _ => return origin,
    };
    origin.strip_suffix(default_port).unwrap_or(&origin).to_owned()
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn a_default_port_and_the_case_of_a_host_make_no_difference() {
        for (origin, host, is_own) in [
            ("https://game.example", "game.example", true),
            ("https://game.example", "game.example:443", true),
            ("http://game.example", "Game.Example:80", true),
            ("https://game.example:443", "game.example", true),
            ("https://[2001:db8::443]", "[2001:db8::443]:443", true),
            ("http://game.example:8080", "game.example:8080", true),
            ("http://game.example", "game.example:443", false),
            ("http://game.example", "game.example:8080", false),
            ("https://game.example:8443", "game.example:443", false),
            ("https://game.example.org", "game.example:443", false),
            ("https://gäme.example", "gäme.example", false),
            ("null", "null", false),
        ] {
            let headers = HeaderMap::from_iter([
                (header::ORIGIN, HeaderValue::from_bytes(origin.as_bytes()).unwrap()),
                (header::HOST, HeaderValue::from_bytes(host.as_bytes()).unwrap()),
            ]);
            assert_eq!(foreign_origin(&headers).is_none(), is_own, "{origin} at {host}");
        }
        assert!(is_listed("https://game.example", &["HTTPS://game.example:443".into()]));
        assert!(!is_listed("https://game.example", &["https://game.example:80".into()]));
    }
}
