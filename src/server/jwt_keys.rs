//! Reads the keys of the game's login service.

use std::path::PathBuf;

use super::{Jwt, ServeError};
use crate::auth::JwtVerifier;
use crate::content::read_text;

pub fn load(Jwt { secrets, public_keys, issuer, audience }: &Jwt) -> Result<JwtVerifier, ServeError> {
    if issuer.as_ref().or(audience.as_ref()).is_some() && secrets.is_empty() && public_keys.is_empty() {
        let cause = "--jwt-issuer and --jwt-audience need --jwt-secret or --jwt-public-key";
        return Err(ServeError::Config(cause.into()));
    }
    let mut service = JwtVerifier::new(issuer.clone(), audience.clone());
    let mut add = |file: &PathBuf, add: fn(&mut JwtVerifier, &str) -> Result<(), &'static str>| {
        let added =
            read_text(file).map_err(|error| error.to_string()).and_then(|text| Ok(add(&mut service, &text)?));
        added.map_err(|cause| {
            ServeError::Config(format!("cannot check tokens with {}: {cause}", file.display()))
        })
    };
    for file in secrets {
        add(file, JwtVerifier::add_secret)?;
    }
    for file in public_keys {
        add(file, JwtVerifier::add_public_key)?;
    }
    Ok(service)
}
