//! The limits that clients can run into.

use std::net::{IpAddr, Ipv6Addr};

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// A limit that has been reached, with its value. Its text names any key that sets it in `[limits]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum Limit {
    #[error("a frame is too long (frame_bytes = {0})")]
    FrameBytes(u32),
    #[error("too many commands (commands_per_s = {0})")]
    Commands(u32),
    #[error("too many messages; wait a moment (chat_per_s = {0})")]
    Chat(u32),
    #[error("the server is full (connections = {0})")]
    Connections(u32),
    #[error("the server has as many HTTP connections as its open files allow ({0})")]
    HttpConnections(u32),
    #[error("too many connections from your address (connections_per_address = {0})")]
    ConnectionsPerAddress(u32),
    #[error("no login came in time (login_s = {0})")]
    LoginTime(u32),
    #[error("too many failed logins; wait a minute (failed_logins = {0})")]
    FailedLogins(u32),
    #[error("too many failed logins from your address; wait a minute (failed_logins_per_address = {0})")]
    FailedLoginsPerAddress(u32),
    #[error("too many passwords are waiting to be checked; try again (password_queue = {0})")]
    PasswordQueue(u32),
    #[error("the client does not read what it is sent (unsent_bytes = {0})")]
    UnsentBytes(u32),
    #[error("the client does not read what it is sent (stall_s = {0})")]
    Stall(u32),
}

/// The address under which limits count a client. One IPv6 customer has a whole /64.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & !u128::from(u64::MAX)).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_customers_addresses_are_one() {
        let of = |text: &str| address_group(text.parse().unwrap());
        assert_eq!((of("2001:db8::1"), of("::ffff:192.0.2.1")), (of("2001:db8::ff:2"), of("192.0.2.1")));
        assert_ne!(of("2001:db8::1"), of("2001:db8:0:1::1"));
    }
}
