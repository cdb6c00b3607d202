//! Which site's page sent a request.

use axum::http::{HeaderMap, header};
use url::Url;

/// The origin of the page that sent a request, unless that is this server's own. Only browsers send an origin.
pub fn foreign_origin(headers: &HeaderMap) -> Option<&str> {
    let origin = headers.get(header::ORIGIN)?.to_str().unwrap_or_default();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    // A proxy may have ended TLS, so the server cannot know its own scheme.
    let is_own = match (Url::parse(origin), host) {
        (Ok(url), Some(host)) => is_same_origin(origin, &format!("{}://{host}", url.scheme())),
        _ => false,
    };
    (!is_own).then_some(origin)
}

/// Whether `origin` is among a world's `origins`.
pub fn is_listed(origin: &str, origins: &[String]) -> bool {
    origins.iter().any(|listed| listed == "*" || is_same_origin(listed, origin))
}

fn is_same_origin(first: &str, second: &str) -> bool {
    normalize(first) == normalize(second)
}

/// An origin as a browser writes it: in lower case, and without its scheme's default port.
///
/// Text with a user, a path or an app's own scheme is only put in lower case.
fn normalize(text: &str) -> String {
    if let Ok(url) = Url::parse(text) {
        let origin = url.origin().ascii_serialization();
        if url.as_str().strip_suffix('/') == Some(&origin) && !text.ends_with('/') {
            return origin;
        }
    }
    text.to_ascii_lowercase()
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

    #[test]
    fn text_that_is_not_a_plain_web_origin_matches_only_itself() {
        for origin in ["https://game.example/", "https://game.example/page", "https://ada@game.example"] {
            assert!(!is_listed(origin, &["https://game.example".into()]), "{origin}");
        }
        assert!(is_listed("capacitor://localhost", &["Capacitor://localhost".into()]));
        assert!(!is_listed("capacitor://other", &["capacitor://localhost".into()]));
    }
}
