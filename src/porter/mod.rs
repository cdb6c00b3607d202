//! The porter checks passwords and tokens, which takes too long for a thread that ticks, and counts failures.
//!
//! It only reads the store. What it finds out goes back to the session as a credential, which the store then
//! compares, so a password that changes meanwhile lets nobody in.

mod passwords;
mod tokens;

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

pub use self::passwords::Hasher;
pub use self::tokens::LoginService;
use crate::audit::Books;
use crate::content::Limits;
use crate::model::{
    AccountId, Credential, Inquiry, Limit, LoginRefusal, Mail, Question, Rate, Rations, Secret, ToSession,
    household,
};
use crate::store::StoreError;

const MAX_HOMES: usize = 100_000;

type Verdict = Result<Credential, LoginRefusal>;

pub struct Porter {
    books: Books,
    hasher: Hasher,
    service: LoginService,
    limits: Limits,
    waiting: VecDeque<Inquiry>,
    by_address: Rations<IpAddr>,
    by_account: Rations<AccountId>,
    /// Where each account's password was last right. Strangers' guesses do not lock that address out.
    homes: BTreeMap<AccountId, IpAddr>,
}

impl Porter {
    pub fn new(books: Books, hasher: Hasher, service: LoginService, limits: &Limits) -> Self {
        Self {
            books,
            hasher,
            service,
            limits: limits.clone(),
            waiting: VecDeque::new(),
            by_address: Rations::new(Rate::new(limits.failed_logins_per_address, 60)),
            by_account: Rations::new(Rate::new(limits.failed_logins, 60)),
            homes: BTreeMap::new(),
        }
    }

    /// Answers at once if that takes no hash.
    pub fn handle(&mut self, mut inquiry: Inquiry, now_ms: u64) -> Option<Mail> {
        inquiry.address = household(inquiry.address);
        let verdict = match (&inquiry.question, self.check_address(inquiry.address, now_ms)) {
            (_, Err(limit)) => Err(limit.into()),
            (Question::Token(token), _) => self.check_token(token, inquiry.address, now_ms),
            _ if self.waiting.len() >= self.limits.password_queue as usize => {
                Err(Limit::PasswordQueue(self.limits.password_queue).into())
            }
            _ => {
                self.waiting.push_back(inquiry);
                return None;
            }
        };
        Some(answer(&inquiry, verdict))
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Answers the inquiry that has waited longest. Its salt is its ticket, which is random.
    pub fn work(&mut self, now_ms: u64) -> Result<Option<Mail>, StoreError> {
        let Some(inquiry) = self.waiting.pop_front() else { return Ok(None) };
        let verdict = match self.judge(&inquiry, now_ms) {
            Err(error) if error.is_passing() => Err(LoginRefusal::Unavailable),
            verdict => verdict?,
        };
        Ok(Some(answer(&inquiry, verdict)))
    }

    /// Tells everyone who waits that the store is down.
    pub fn refuse_waiting(&mut self) -> Vec<Mail> {
        self.waiting.drain(..).map(|inquiry| answer(&inquiry, Err(LoginRefusal::Unavailable))).collect()
    }

    fn judge(
        &mut self,
        &Inquiry { ticket, address, ref question, .. }: &Inquiry,
        now_ms: u64,
    ) -> Result<Verdict, StoreError> {
        Ok(match question {
            Question::Password { name, password, signs_up } => {
                match self.books.account(name)? {
                    None if *signs_up => {
                        Ok(Credential::Password(self.hasher.hash(password, ticket.0.as_bytes())))
                    }
                    account => self.check_password(account, password, address, now_ms)?.map_err(|refusal| {
                        match refusal {
                            LoginRefusal::WrongPassword if *signs_up => LoginRefusal::NameTaken,
                            refusal => refusal,
                        }
                    }),
                }
            }
            Question::NewPassword { account, old, new } => match self.books.password(*account)? {
                Some(_) => self.check_password(Some(*account), old, address, now_ms)?.map(drop),
                None => Ok(()),
            }
            .map(|()| Credential::Password(self.hasher.hash(new, ticket.0.as_bytes()))),
            Question::Token(_) => unreachable!("a token never waits"),
        })
    }

    fn check_address(&self, address: IpAddr, now_ms: u64) -> Result<(), Limit> {
        let limit = Limit::FailedLoginsPerAddress(self.limits.failed_logins_per_address);
        if self.by_address.has_room(&address, now_ms) { Ok(()) } else { Err(limit) }
    }

    fn check_token(&mut self, token: &Secret, address: IpAddr, now_ms: u64) -> Verdict {
        let subject =
            self.service.subject(token, now_ms).inspect_err(|_| _ = self.by_address.take(address, now_ms));
        subject.map(Credential::Subject).map_err(LoginRefusal::InvalidToken)
    }

    fn check_password(
        &mut self,
        account: Option<AccountId>,
        password: &Secret,
        address: IpAddr,
        now_ms: u64,
    ) -> Result<Verdict, StoreError> {
        if let Err(limit) = self.check_address(address, now_ms) {
            return Ok(Err(limit.into()));
        }
        if let Some(account) = account
            && let Some(hash) = self.books.password(account)?
        {
            if !self.by_account.has_room(&account, now_ms) && self.homes.get(&account) != Some(&address) {
                return Ok(Err(Limit::FailedLogins(self.limits.failed_logins).into()));
            } else if self.hasher.matches(password, &hash) {
                if self.homes.len() >= MAX_HOMES {
                    self.homes.pop_first();
                }
                self.homes.insert(account, address);
                return Ok(Ok(Credential::Password(hash)));
            } else if !self.by_account.take(account, now_ms) {
                self.homes.remove(&account);
            }
        }
        self.by_address.take(address, now_ms);
        Ok(Err(LoginRefusal::WrongPassword))
    }
}

fn answer(inquiry: &Inquiry, verdict: Verdict) -> Mail {
    Mail::Session(inquiry.session, ToSession::Verdict(inquiry.ticket, verdict))
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::model::{HubId, Name, SessionId, Ticket};
    use crate::store::Records;

    #[test]
    fn a_full_queue_refuses_passwords_at_once_and_holds_up_no_token() {
        let limits = Limits { password_queue: 2, ..Limits::default() };
        let mut porter =
            Porter::new(Books::on(Records::new()), Hasher::cheap(), LoginService::default(), &limits);
        let (ticket, session, address) =
            (Ticket(Uuid::nil()), SessionId { hub: HubId::default(), serial: 1 }, [192, 0, 2, 1].into());
        let ask = |question| match porter.handle(Inquiry { ticket, session, address, question }, 0)? {
            Mail::Session(_, ToSession::Verdict(_, verdict)) => {
                verdict.err().map(|refusal| refusal.to_string())
            }
            other => panic!("{other:?}"),
        };
        let password =
            Question::Password { name: Name::stored("Ada"), password: Secret::default(), signs_up: true };
        let answers =
            [password.clone(), password.clone(), password, Question::Token(Secret::default())].map(ask);
        assert_eq!(answers[..2], [None, None]);
        assert!(
            answers[2].as_ref().unwrap().contains("password_queue = 2")
                && answers[3].as_ref().unwrap().contains("takes none")
        );
    }
}
