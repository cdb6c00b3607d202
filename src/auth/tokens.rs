//! The signed tokens (JWT) of the game's own login service.

use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::Algorithm::{
    self, ES256, ES384, EdDSA, HS256, HS384, HS512, PS256, PS384, PS512, RS256, RS384, RS512,
};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{DecodingKey, Validation};
use serde_json::{Map, Value};

use crate::model::{Account, Secret};

/// How far the service's clock may be from ours.
const LEEWAY_S: f64 = 30.0;

/// Verifies the login service's tokens. With no key, it refuses every token.
#[derive(Default)]
pub struct JwtVerifier {
    /// The keys, each with the algorithms of its kind, so that a token cannot choose how a key is used.
    keys: Vec<(DecodingKey, &'static [Algorithm])>,
    issuer: Option<String>,
    audience: Option<String>,
    /// Whether tokens' times are compared with the system's clock; false only on virtual time. The server's own clock
    /// is set once, and unlike the login service's it does not follow a correction or count a suspension.
    reads_system_clock: bool,
}

/// A token's header, or its claims.
type JsonObject = Map<String, Value>;

impl JwtVerifier {
    pub fn new(issuer: Option<String>, audience: Option<String>) -> Self {
        Self { keys: Vec::new(), issuer, audience, reads_system_clock: true }
    }

    /// Adds a shared secret. Space and line ends around the secret are ignored.
    pub fn add_secret(&mut self, text: &str) -> Result<(), &'static str> {
        match text.trim() {
            secret if secret.len() < 32 => return Err("a secret must have 32 bytes or more"),
            secret if secret.starts_with("-----") => {
                return Err("it is in PEM form; give it as --jwt-public-key");
            }
            secret => self.keys.push((DecodingKey::from_secret(secret.as_bytes()), &[HS256, HS384, HS512])),
        }
        Ok(())
    }

    pub fn add_public_key(&mut self, text: &str) -> Result<(), &'static str> {
        const UNKNOWN_KEY_ERROR: &str = "it is not an RSA, ECDSA or Ed25519 public key in PEM form";
        let block = match &pem::parse_many(text).unwrap_or_default()[..] {
            [block] if !block.tag().contains("PRIVATE") => block.clone(),
            [_, _, ..] => return Err("it holds more than one key; give each its own file"),
            _ => return Err(UNKNOWN_KEY_ERROR),
        };
        // The library takes keys with which it can verify nothing. Their lengths in DER give them away.
        let pem = text.as_bytes();
        let der_length = Some(block.contents().len()).filter(|_| block.tag() != "CERTIFICATE");
        self.keys.push(if let Ok(key) = DecodingKey::from_rsa_pem(pem) {
            der_length
                .is_none_or(|it| (270..1100).contains(&it))
                .then_some(())
                .ok_or("an RSA key must have 2048 to 8192 bits")?;
            (key, &[RS256, RS384, RS512, PS256, PS384, PS512])
        } else if let Ok(key) = DecodingKey::from_ec_pem(pem) {
            der_length
                .is_none_or(|it| it == 91 || it == 120)
                .then_some(())
                .ok_or("an ECDSA key must be on P-256 or P-384")?;
            (key, &[ES256, ES384])
        } else {
            (DecodingKey::from_ed_pem(pem).map_err(|_| UNKNOWN_KEY_ERROR)?, &[EdDSA])
        });
        Ok(())
    }

    /// Verifies a token, and returns its subject. The error never quotes the token.
    pub(super) fn verify_subject(&self, Secret(token): &Secret, now_ms: u64) -> Result<String, String> {
        let claims = self.verify_signature(token)?;
        self.check_times(&claims, now_ms)?;
        self.check_issuer(&claims)?;
        self.check_audience(&claims)?;
        let subject = claim(&claims, "sub", Value::as_str, "text")?.ok_or("it has no `sub`")?;
        if !(1..=Account::MAX_SUBJECT_BYTES).contains(&subject.len()) {
            return Err(format!("its `sub` must have 1 to {} bytes", Account::MAX_SUBJECT_BYTES));
        }
        Ok(subject.into())
    }

    /// Checks the signature and the header, and returns the claims.
    fn verify_signature(&self, token: &str) -> Result<JsonObject, &'static str> {
        // The library checks no claims, because it passes over one of the wrong type.
        let mut validation = Validation::default();
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        validation.validate_aud = false;
        for (key, algorithms) in &self.keys {
            validation.algorithms = algorithms.to_vec();
            match jsonwebtoken::decode(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(verified) => return check_header(token).map(|()| verified.claims),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => {}
                Err(_) => return Err("it is not a signed JWT whose claims have the types of RFC 7519"),
            }
        }
        Err(if self.keys.is_empty() {
            "this server takes none"
        } else {
            "none of this server's keys signed it"
        })
    }

    fn check_times(&self, claims: &JsonObject, now_ms: u64) -> Result<(), String> {
        let now_s = if self.reads_system_clock {
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
        } else {
            now_ms as f64 / 1000.0
        };
        let expires_s = claim(claims, "exp", Value::as_f64, "a number")?.ok_or("it has no `exp`")?;
        let begins_s = claim(claims, "nbf", Value::as_f64, "a number")?;
        if expires_s + LEEWAY_S <= now_s {
            Err("it has expired".into())
        } else if begins_s.is_some_and(|begins_s| now_s + LEEWAY_S < begins_s) {
            Err("its `nbf` has not come".into())
        } else {
            Ok(())
        }
    }

    fn check_issuer(&self, claims: &JsonObject) -> Result<(), String> {
        match (claim(claims, "iss", Value::as_str, "text")?, &self.issuer) {
            (None, Some(_)) => Err("it has no `iss`".into()),
            (Some(found), Some(wanted)) if found != wanted => {
                Err("its `iss` is not this server's --jwt-issuer".into())
            }
            _ => Ok(()),
        }
    }

    fn check_audience(&self, claims: &JsonObject) -> Result<(), String> {
        match (claim(claims, "aud", audiences, "text or a list of texts")?, self.audience.as_deref()) {
            (None, None) => Ok(()),
            (None, Some(_)) => Err("it has no `aud`".into()),
            (Some(found), Some(wanted)) if found.contains(&wanted) => Ok(()),
            (Some(_), _) => Err("its `aud` is not this server's --jwt-audience".into()),
        }
    }
}

/// Refuses a header with `crit`. RFC 7515 requires that for any extension that a reader lacks, and this server has
/// none.
fn check_header(token: &str) -> Result<(), &'static str> {
    let bytes = token.split('.').next().and_then(|header| URL_SAFE_NO_PAD.decode(header).ok());
    let header: Option<JsonObject> = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    if header.ok_or("its header is not a JSON object")?.contains_key("crit") {
        return Err("its header has `crit`, and this server knows no extensions");
    }
    Ok(())
}

/// Reads a claim that may be absent. A claim that `read` does not take is an error, even if it is null.
fn claim<'a, T>(
    claims: &'a JsonObject,
    name: &str,
    read: impl FnOnce(&'a Value) -> Option<T>,
    expected: &str,
) -> Result<Option<T>, String> {
    claims
        .get(name)
        .map(|value| read(value).ok_or_else(|| format!("its `{name}` must be {expected}")))
        .transpose()
}

fn audiences(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Array(values) => values.iter().map(Value::as_str).collect(),
        value => Some(vec![value.as_str()?]),
    }
}

#[cfg(test)]
mod tests {
    use jsonwebtoken::EncodingKey;
    use serde_json::json;

    use super::*;

    const SECRET: &str = "a secret of thirty-two bytes or more";

    fn now_s() -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
    }

    fn jwt_verifier(issuer: Option<&str>, audience: Option<&str>) -> JwtVerifier {
        let mut jwt_verifier = JwtVerifier::new(issuer.map(Into::into), audience.map(Into::into));
        jwt_verifier.add_secret(SECRET).unwrap();
        jwt_verifier
    }

    /// A valid token, with these members added to its header and its claims.
    fn token(header: Value, claims: Value) -> Secret {
        let part = |mut base: Value, added: Value| {
            base.as_object_mut().unwrap().extend(added.as_object().unwrap().clone());
            URL_SAFE_NO_PAD.encode(base.to_string())
        };
        let header = part(json!({ "alg": "HS256" }), header);
        let claims = part(json!({ "sub": "7", "exp": now_s() + 3600 }), claims);
        let message = format!("{header}.{claims}");
        let key = EncodingKey::from_secret(SECRET.as_bytes());
        let signature = jsonwebtoken::crypto::sign(message.as_bytes(), &key, HS256).unwrap();
        Secret(format!("{message}.{signature}"))
    }

    #[test]
    fn times_follow_the_system_clock_however_far_the_servers_own_has_drifted() {
        for server_ms in [0, now_s() * 1000, (now_s() + 86_400) * 1000] {
            let check =
                |claims| jwt_verifier(None, None).verify_subject(&token(json!({}), claims), server_ms);
            assert_eq!(check(json!({ "nbf": now_s() as f64 - 0.5 })), Ok("7".into()));
            assert_eq!(check(json!({ "exp": now_s() - 60 })), Err("it has expired".into()));
            assert_eq!(check(json!({ "nbf": now_s() + 1800 })), Err("its `nbf` has not come".into()));
        }
    }

    #[test]
    fn a_critical_extension_is_refused_and_any_other_is_ignored() {
        let check = |header| jwt_verifier(None, None).verify_subject(&token(header, json!({})), 0);
        assert!(check(json!({ "tenant": "north", "kid": "1" })).is_ok());
        for crit in [json!(["tenant"]), json!([]), json!("tenant"), json!(null)] {
            assert!(check(json!({ "tenant": "north", "crit": crit })).unwrap_err().contains("`crit`"));
        }
    }

    #[test]
    fn a_claim_of_the_wrong_type_is_refused_whether_or_not_the_server_asks_for_it() {
        let jwt_verifiers = [
            (jwt_verifier(None, None), json!({})),
            (jwt_verifier(Some("us"), Some("game")), json!({ "iss": "us", "aud": ["shop", "game"] })),
        ];
        for (jwt_verifier, valid) in jwt_verifiers {
            assert_eq!(jwt_verifier.verify_subject(&token(json!({}), valid.clone()), 0), Ok("7".into()));
            for (name, wrong) in [
                ("aud", json!(7)),
                ("aud", json!(["game", 7])),
                ("aud", json!({ "game": true })),
                ("aud", json!(null)),
                ("iss", json!(["us"])),
                ("iss", json!(7)),
                ("sub", json!(7)),
                ("exp", json!("99999999999")),
                ("nbf", json!("0")),
                ("nbf", json!(null)),
            ] {
                let mut claims = valid.clone();
                claims[name] = wrong;
                let error = jwt_verifier.verify_subject(&token(json!({}), claims.clone()), 0).unwrap_err();
                assert!(
                    error.contains(&format!("`{name}` must be")) || error.contains("types"),
                    "{claims}: {error}"
                );
            }
        }
    }
}
