//! A session's account, and its pending account updates, which are applied one at a time.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;

use super::{Entropy, Hub};
use crate::model::{
    Account, AccountChange, AccountKind, AccountUpdate, AuthCheck, AuthRequest, AuthTicket, ClientRequestId,
    Credential, Envelope, LoginRefusal, Message, Name, Refusal, RequestId, RetryTimer, Secret, SessionId,
    ToStore,
};
use crate::protocol::AccountRequest;

/// The most updates that one session may have queued.
const MAX_PENDING_UPDATES: usize = 16;

/// The account that a session is logged in to.
pub struct AccountSession {
    pub ticket: AuthTicket,
    kind: AccountKind,
    pub ignored: Vec<Arc<str>>,
    pending_updates: VecDeque<PendingUpdate>,
}

struct PendingUpdate {
    request_id: RequestId,
    client_request_id: Option<ClientRequestId>,
    stage: UpdateStage,
    /// The secret that the client is given once its password has changed.
    new_secret: Option<Secret>,
}

/// The service that an update is waiting for.
enum UpdateStage {
    /// The check to send; `None` once the authenticator has been asked.
    Authenticator(Option<AuthCheck>),
    Store {
        change: AccountChange,
        retry: RetryTimer,
    },
}

impl AccountSession {
    pub fn new(account: &Account) -> Self {
        Self {
            ticket: account.ticket,
            kind: account.kind,
            ignored: account.ignored.clone(),
            pending_updates: VecDeque::new(),
        }
    }

    pub fn has_pending_updates(&self) -> bool {
        !self.pending_updates.is_empty()
    }

    /// Checks a client's request and queues it.
    pub fn enqueue(
        &mut self,
        request: AccountRequest,
        client_request_id: Option<ClientRequestId>,
        entropy: &mut Entropy,
    ) -> Result<(), Refusal> {
        let parse_name = |name: &str| Name::parse(name).ok_or(Refusal::UnknownName);
        let store = |change| UpdateStage::Store { change, retry: RetryTimer::NORMAL };
        let stage = match request {
            _ if self.pending_updates.len() == MAX_PENDING_UPDATES => {
                return Err(Refusal::Busy);
            }
            AccountRequest::SetPassword { .. } if self.kind == AccountKind::Token => {
                return Err(Refusal::NoPassword);
            }
            AccountRequest::SetPassword { new, .. } if !new.is_valid_password() => {
                return Err(Refusal::WeakPassword);
            }
            AccountRequest::SetPassword { old, new } => {
                UpdateStage::Authenticator(Some(AuthCheck::NewPassword {
                    account: self.ticket.account,
                    old,
                    new,
                }))
            }
            AccountRequest::DeleteCharacter(name) => {
                store(AccountChange::DeleteCharacter(Name::parse(&name).ok_or(Refusal::NotYours)?))
            }
            AccountRequest::Ignore(name) => store(AccountChange::Ignore(parse_name(&name)?)),
            AccountRequest::Unignore(name) => store(AccountChange::Unignore(parse_name(&name)?)),
            AccountRequest::Report { reason, .. } if reason.len() > Message::MAX_BYTES => {
                return Err(Refusal::TooLong);
            }
            AccountRequest::Report { reported_name, reason } => {
                store(AccountChange::Report { about: parse_name(&reported_name)?, reason })
            }
        };
        let new_secret = matches!(stage, UpdateStage::Authenticator(_)).then(|| entropy.secret());
        self.pending_updates.push_back(PendingUpdate {
            request_id: RequestId(entropy.uuid()),
            client_request_id,
            stage,
            new_secret,
        });
        Ok(())
    }

    /// Sends the first queued update to the authenticator or the store, if it is due.
    pub fn tick(&mut self, session: SessionId, address: IpAddr, hub: &mut Hub, now_ms: u64) {
        let Some(PendingUpdate { request_id, stage, .. }) = self.pending_updates.front_mut() else { return };
        let request_id = *request_id;
        let ticket = self.ticket;
        match stage {
            UpdateStage::Authenticator(auth_check) => {
                if let Some(auth_check) = auth_check.take() {
                    hub.send(Envelope::Authenticator(
                        AuthRequest { request_id, session, address, auth_check }.into(),
                    ));
                }
            }
            UpdateStage::Store { change, retry } => {
                if retry.poll(now_ms) {
                    let account_update =
                        AccountUpdate { request_id, session, ticket, at_ms: now_ms, change: change.clone() };
                    hub.send(Envelope::Store(ToStore::AccountUpdate(account_update.into())));
                }
            }
        }
    }

    pub fn awaits_update(&self, request_id: RequestId) -> bool {
        self.pending_updates.front().is_some_and(|update| update.request_id == request_id)
    }

    /// The id that the client gave the first queued update.
    pub fn client_request_id(&self) -> Option<ClientRequestId> {
        self.pending_updates.front()?.client_request_id
    }

    /// Takes the authenticator's answer about the first queued update.
    pub fn receive_auth_result(&mut self, result: Result<Credential, LoginRefusal>) -> Result<(), Refusal> {
        match (result, self.pending_updates.front_mut()) {
            (Ok(Credential::Password(hash)), Some(PendingUpdate { stage, new_secret: Some(secret), .. })) => {
                *stage = UpdateStage::Store {
                    change: AccountChange::Password { hash, secret: secret.digest() },
                    retry: RetryTimer::NORMAL,
                };
                Ok(())
            }
            (result, _) => {
                self.pending_updates.pop_front();
                Err(match result {
                    Err(LoginRefusal::Limit(limit)) => Refusal::TooFast(limit),
                    Err(LoginRefusal::Unavailable) => Refusal::Busy,
                    _ => Refusal::WrongPassword,
                })
            }
        }
    }

    /// Removes the first queued update, and returns the new secret that came with it, if any.
    pub fn finish_update(&mut self, changed: Option<&Account>) -> Option<Secret> {
        if let Some(account) = changed {
            self.ticket = account.ticket;
            self.kind = account.kind;
            self.ignored = account.ignored.clone();
        }
        self.pending_updates.pop_front()?.new_secret
    }
}
