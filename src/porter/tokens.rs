//! The signed tokens (JWT) of the game's own login service.

use jsonwebtoken::Algorithm::{
    self, ES256, ES384, EdDSA, HS256, HS384, HS512, PS256, PS384, PS512, RS256, RS384, RS512,
};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{DecodingKey, Validation};
use serde::Deserialize;

use crate::model::{Account, Secret};

/// How far the service's clock may be from ours.
const LEEWAY_S: f64 = 30.0;

/// With no key, it believes nothing.
#[derive(Default)]
pub struct LoginService {
    /// Each with the algorithms of its kind, so that a token cannot choose how a key is used.
    keys: Vec<(DecodingKey, &'static [Algorithm])>,
    issuer: Option<String>,
    audience: Option<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    exp: Option<f64>,
    nbf: Option<f64>,
}

impl LoginService {
    pub fn new(issuer: Option<String>, audience: Option<String>) -> Self {
        Self { keys: Vec::new(), issuer, audience }
    }

    /// Space and line ends round it are not part of it.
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
        const UNKNOWN: &str = "it is not an RSA, ECDSA or Ed25519 public key in PEM form";
        let block = match &pem::parse_many(text).unwrap_or_default()[..] {
            [block] if !block.tag().contains("PRIVATE") => block.clone(),
            [_, _, ..] => return Err("it holds more than one key; give each its own file"),
            _ => return Err(UNKNOWN),
        };
        // The library takes keys with which it can verify nothing. Their lengths in DER give them away.
        let (pem, bytes) =
            (text.as_bytes(), Some(block.contents().len()).filter(|_| block.tag() != "CERTIFICATE"));
        self.keys.push(if let Ok(key) = DecodingKey::from_rsa_pem(pem) {
            bytes
                .is_none_or(|it| (270..1100).contains(&it))
                .then_some(())
                .ok_or("an RSA key must have 2048 to 8192 bits")?;
            (key, &[RS256, RS384, RS512, PS256, PS384, PS512])
        } else if let Ok(key) = DecodingKey::from_ec_pem(pem) {
            bytes
                .is_none_or(|it| it == 91 || it == 120)
                .then_some(())
                .ok_or("an ECDSA key must be on P-256 or P-384")?;
            (key, &[ES256, ES384])
        } else {
            (DecodingKey::from_ed_pem(pem).map_err(|_| UNKNOWN)?, &[EdDSA])
        });
        Ok(())
    }

    /// Whom the token names. The error never quotes it.
    pub(super) fn subject(&self, token: &Secret, now_ms: u64) -> Result<String, String> {
        let (Claims { sub, exp, nbf }, now_s) = (self.claims(token)?, now_ms as f64 / 1000.0);
        if exp.ok_or("it has no `exp`")? + LEEWAY_S < now_s {
            return Err("it has expired".into());
        } else if nbf.is_some_and(|nbf| now_s + LEEWAY_S < nbf) {
            return Err("its `nbf` has not come".into());
        }
        sub.filter(|sub| (1..=Account::MAX_SUBJECT_BYTES).contains(&sub.len()))
            .ok_or_else(|| format!("its `sub` must have 1 to {} bytes", Account::MAX_SUBJECT_BYTES))
    }

    fn claims(&self, Secret(token): &Secret) -> Result<Claims, String> {
        let mut rules = Validation::default();
        // The library would read the system's clock.
        rules.validate_exp = false;
        let required =
            [("iss", &self.issuer), ("aud", &self.audience)].into_iter().filter(|(_, it)| it.is_some());
        rules.required_spec_claims = required.map(|(claim, _)| claim.into()).collect();
        (rules.iss, rules.aud) =
            (self.issuer.clone().map(|it| [it].into()), self.audience.clone().map(|it| [it].into()));
        for (key, algorithms) in &self.keys {
            rules.algorithms = algorithms.to_vec();
            return Err(match jsonwebtoken::decode(token, key, &rules).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(token.claims),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => continue,
                Err(ErrorKind::InvalidIssuer) => "its `iss` is not this server's --jwt-issuer".into(),
                Err(ErrorKind::InvalidAudience) => "its `aud` is not this server's --jwt-audience".into(),
                Err(ErrorKind::MissingRequiredClaim(claim)) => format!("it has no `{claim}`"),
                Err(_) => "it is not a signed JWT with text for `sub` and a number for `exp`".into(),
            });
        }
        Err(if self.keys.is_empty() {
            "this server takes none"
        } else {
            "none of this server's keys signed it"
        }
        .into())
    }
}
