//! The authenticator checks passwords and tokens, which takes too long for a thread that ticks, and counts failures.
//!
//! The authenticator only reads the store. Its result goes back to the session as a credential, which the store then
//! compares, so a password that changes meanwhile lets nobody in.

mod passwords;
mod tokens;

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

pub use self::passwords::Argon2Hasher;
pub use self::tokens::JwtVerifier;
use crate::content::Limits;
use crate::model::{
    AccountId, AuthCheck, AuthRequest, Credential, Envelope, KeyedRateLimiter, Limit, LoginRefusal, Rate,
    Secret, ToSession, address_group,
};
use crate::store::Lookup;
use crate::store::StoreError;

const MAX_TRUSTED_ADDRESSES: usize = 100_000;

type AuthResult = Result<Credential, LoginRefusal>;

pub struct Authenticator {
    lookup: Lookup,
    hasher: Argon2Hasher,
    jwt_verifier: JwtVerifier,
    limits: Limits,
    queue: VecDeque<AuthRequest>,
    failures_by_address: KeyedRateLimiter<IpAddr>,
    failures_by_account: KeyedRateLimiter<AccountId>,
    /// The address from which each account's password was last right. Strangers' guesses do not lock that address out.
    trusted_addresses: BTreeMap<AccountId, IpAddr>,
}

impl Authenticator {
    pub fn new(lookup: Lookup, hasher: Argon2Hasher, jwt_verifier: JwtVerifier, limits: &Limits) -> Self {
        Self {
            lookup,
            hasher,
            jwt_verifier,
            limits: limits.clone(),
            queue: VecDeque::new(),
            failures_by_address: KeyedRateLimiter::new(Rate::new(limits.failed_logins_per_address, 60)),
            failures_by_account: KeyedRateLimiter::new(Rate::new(limits.failed_logins, 60)),
            trusted_addresses: BTreeMap::new(),
        }
    }

    /// Answers a request at once if that takes no hash, and otherwise queues the request.
    pub fn handle(&mut self, mut request: AuthRequest, now_ms: u64) -> Option<Envelope> {
        request.address = address_group(request.address);
        let result = match (&request.auth_check, self.check_address(request.address, now_ms)) {
            (_, Err(limit)) => Err(limit.into()),
            (AuthCheck::Token(token), _) => self.check_token(token, request.address, now_ms),
            _ if self.queue.len() >= self.limits.password_queue as usize => {
                Err(Limit::PasswordQueue(self.limits.password_queue).into())
            }
            _ => {
                self.queue.push_back(request);
                return None;
            }
        };
        Some(reply_envelope(&request, result))
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// Answers the request that has waited longest. A new hash is salted with the request's id, which is random.
    pub fn process_next(&mut self, now_ms: u64) -> Result<Option<Envelope>, StoreError> {
        let Some(request) = self.queue.pop_front() else { return Ok(None) };
        let result = match self.check_queued(&request, now_ms) {
            Err(error) if error.is_temporary() => Err(LoginRefusal::Unavailable),
            result => result?,
        };
        Ok(Some(reply_envelope(&request, result)))
    }

    /// Answers every waiting request that the store is down.
    pub fn refuse_waiting(&mut self) -> Vec<Envelope> {
        self.queue.drain(..).map(|request| reply_envelope(&request, Err(LoginRefusal::Unavailable))).collect()
    }

    fn check_queued(
        &mut self,
        &AuthRequest { request_id, address, ref auth_check, .. }: &AuthRequest,
        now_ms: u64,
    ) -> Result<AuthResult, StoreError> {
        Ok(match auth_check {
            AuthCheck::Password { name, password, signs_up } => {
                match self.lookup.find_account(name)? {
                    None if *signs_up => {
                        Ok(Credential::Password(self.hasher.hash(password, request_id.0.as_bytes())))
                    }
                    account => self.check_password(account, password, address, now_ms)?.map_err(|refusal| {
                        match refusal {
                            LoginRefusal::WrongPassword if *signs_up => LoginRefusal::NameTaken,
                            refusal => refusal,
                        }
                    }),
                }
            }
            AuthCheck::NewPassword { account, old, new } => match self.lookup.password_hash(*account)? {
                Some(_) => self.check_password(Some(*account), old, address, now_ms)?.map(drop),
                None => Ok(()),
            }
            .map(|()| Credential::Password(self.hasher.hash(new, request_id.0.as_bytes()))),
            AuthCheck::Token(_) => unreachable!("a token never waits"),
        })
    }

    fn check_address(&self, address: IpAddr, now_ms: u64) -> Result<(), Limit> {
        let limit = Limit::FailedLoginsPerAddress(self.limits.failed_logins_per_address);
        if self.failures_by_address.has_room(&address, now_ms) { Ok(()) } else { Err(limit) }
    }

    fn check_token(&mut self, token: &Secret, address: IpAddr, now_ms: u64) -> AuthResult {
        let subject = self
            .jwt_verifier
            .verify_subject(token, now_ms)
            .inspect_err(|_| _ = self.failures_by_address.take(address, now_ms));
        subject.map(Credential::Subject).map_err(LoginRefusal::InvalidToken)
    }

    fn check_password(
        &mut self,
        account: Option<AccountId>,
        password: &Secret,
        address: IpAddr,
        now_ms: u64,
    ) -> Result<AuthResult, StoreError> {
        if let Err(limit) = self.check_address(address, now_ms) {
            return Ok(Err(limit.into()));
        }
        if let Some(account) = account
            && let Some(hash) = self.lookup.password_hash(account)?
        {
            if !self.failures_by_account.has_room(&account, now_ms)
                && self.trusted_addresses.get(&account) != Some(&address)
            {
                return Ok(Err(Limit::FailedLogins(self.limits.failed_logins).into()));
            } else if self.hasher.matches(password, &hash) {
                if self.trusted_addresses.len() >= MAX_TRUSTED_ADDRESSES {
                    self.trusted_addresses.pop_first();
                }
                self.trusted_addresses.insert(account, address);
                return Ok(Ok(Credential::Password(hash)));
            } else if !self.failures_by_account.take(account, now_ms) {
                self.trusted_addresses.remove(&account);
            }
        }
        self.failures_by_address.take(address, now_ms);
        Ok(Err(LoginRefusal::WrongPassword))
    }
}

fn reply_envelope(request: &AuthRequest, result: AuthResult) -> Envelope {
    Envelope::Session(request.session, ToSession::AuthResult(request.request_id, result))
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::model::{HubId, Name, RequestId, SessionId};
    use crate::store::Records;

    #[test]
    fn a_full_queue_refuses_passwords_at_once_and_holds_up_no_token() {
        let limits = Limits { password_queue: 2, ..Limits::default() };
        let mut authenticator = Authenticator::new(
            Lookup::new(Records::new()),
            Argon2Hasher::with_minimum_cost(),
            JwtVerifier::default(),
            &limits,
        );
        let request_id = RequestId(Uuid::nil());
        let session = SessionId { hub: HubId::default(), serial: 1 };
        let address = [192, 0, 2, 1].into();
        let ask = |auth_check| match authenticator
            .handle(AuthRequest { request_id, session, address, auth_check }, 0)?
        {
            Envelope::Session(_, ToSession::AuthResult(_, result)) => {
                result.err().map(|refusal| refusal.to_string())
            }
            other => panic!("{other:?}"),
        };
        let password =
            AuthCheck::Password { name: Name::stored("Ada"), password: Secret::default(), signs_up: true };
        let answers =
            [password.clone(), password.clone(), password, AuthCheck::Token(Secret::default())].map(ask);
        assert_eq!(answers[..2], [None, None]);
        assert!(
            answers[2].as_ref().unwrap().contains("password_queue = 2")
                && answers[3].as_ref().unwrap().contains("takes none")
        );
    }
}
