//! Bots that bid, mail and share a guild bank in `tests/worlds/bazaar` while servers fail, and a shop that makes calls.
//!
//! All is judged from what the bots and the shop were told.

mod bot;
mod connection;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::{join_all, select_all};
use serde_json::json;

use self::bot::Bot;
use super::{AdminApi, eventually};

pub const WORLD: &str = "tests/worlds/bazaar";
const BOTS: usize = 8;
const STARTING_COINS: u64 = 10_000;

#[derive(Default)]
pub struct Economy {
    /// The players' address and the admin API of each running server, by its name.
    servers: RefCell<BTreeMap<&'static str, (SocketAddr, AdminApi)>>,
    /// How many of each bot's requests have moved items.
    transfers: [Cell<u32>; BOTS],
    /// How many requests had no answer, because a server failed.
    unanswered: Cell<u32>,
    auctions: RefCell<BTreeMap<u32, Auction>>,
    /// How many calls have been answered with success.
    grants: Cell<usize>,
}

/// What bots have done in an auction, and been told of it.
#[derive(Debug, Default)]
struct Auction {
    highest_confirmed_bid: Option<u32>,
    /// Each bot's highest bid, confirmed or not.
    bids: BTreeMap<usize, u32>,
    winners: BTreeSet<usize>,
}

impl Economy {
    pub fn add_server(&self, name: &'static str, address: SocketAddr, api: AdminApi) {
        self.servers.borrow_mut().insert(name, (address, api));
    }

    pub fn remove_server(&self, name: &str) {
        self.servers.borrow_mut().remove(name);
    }

    /// Waits until every bot has moved items again.
    pub async fn until_all_progress(&self) {
        let before = self.transfers.clone();
        let has_progressed = |bot: usize| self.transfers[bot] > before[bot];
        eventually(async || (0..BOTS).all(has_progressed).then_some(())).await;
    }

    /// Plays until `faults` ends. The bots then collect all that they are owed, and the outcome is checked.
    pub async fn play_through(&self, faults: impl Future<Output = ()>) {
        let mut bots = join_all((0..BOTS).map(|number| Bot::join(number, self))).await;
        Bot::found_guild(&mut bots).await;
        let gems = gems_of(&bots);
        let playing = select_all(bots.iter_mut().map(|bot| Box::pin(bot.play())));
        tokio::select! {
            () = faults => {}
            (never, ..) = playing => match never {},
            never = self.run_shop() => match never {},
        }
        self.grant().await;
        join_all(bots.iter_mut().map(Bot::reconnect)).await;
        self.until_only_mail_can_expire().await;
        for bot in &mut bots {
            bot.collect_everything().await;
            self.check_grants(bot).await;
        }
        assert_eq!(bots.iter().map(|bot| bot.bag().count("coin")).sum::<u64>(), BOTS as u64 * STARTING_COINS);
        assert_eq!(gems_of(&bots), gems);
        let sold = self.check_auctions();
        let transfers: u32 = self.transfers.iter().map(Cell::get).sum();
        let (unanswered, grants) = (self.unanswered.get(), self.grants.get());
        println!("{transfers} transfers, {unanswered} cut off, {sold} auctions won, {grants} calls");
    }

    /// Any running server, a different one for each `choice`.
    fn server(&self, choice: usize) -> Option<(SocketAddr, AdminApi)> {
        let servers = self.servers.borrow();
        servers.values().nth(choice.checked_rem(servers.len())?).cloned()
    }

    async fn run_shop(&self) -> Infallible {
        let mut timer = tokio::time::interval(Duration::from_millis(100));
        loop {
            timer.tick().await;
            self.grant().await;
        }
    }

    /// Repeats the next call until it succeeds.
    async fn grant(&self) {
        let number = self.grants.get();
        let mut attempts = number..;
        eventually(async || {
            let (_, api) = self.server(attempts.next()?)?;
            let body = json!({ "to": Bot::name(number % BOTS), "points": points_of(number) }).to_string();
            let post = move || api.post("calls/grant", Some(&number.to_string()), &body);
            let (status, answer) = tokio::task::spawn_blocking(post).await.unwrap()?;
            assert!(matches!(status, 200 | 503), "{status} {answer}");
            (status == 200).then_some(())
        })
        .await;
        self.grants.set(number + 1);
    }

    async fn until_only_mail_can_expire(&self) {
        let (_, api) = self.server(0).unwrap();
        let has_jobs = |name: &str| api.get(&format!("jobs?q={name}")).1 != json!([]);
        eventually(async || (!has_jobs("auction") && !has_jobs("grant")).then_some(())).await;
    }

    /// Each call has made one job, and that one delivery.
    async fn check_grants(&self, bot: &mut Bot<'_>) {
        let numbers = (bot.number..self.grants.get()).step_by(BOTS);
        let expected = [numbers.len() as u64, numbers.map(points_of).sum()];
        bot.wait_for_vouchers(expected[0]).await;
        assert_eq!(["voucher", "point"].map(|item| bot.bag().count(item)), expected);
    }

    /// An auction with a confirmed bid has one winner, whom nobody was known to outbid. Returns how many were won.
    fn check_auctions(&self) -> usize {
        let auctions = self.auctions.borrow();
        for (id, auction) in auctions.iter() {
            let is_right = match Vec::from_iter(&auction.winners)[..] {
                [] => auction.highest_confirmed_bid.is_none(),
                [winner] => Some(auction.bids[winner]) >= auction.highest_confirmed_bid,
                _ => false,
            };
            assert!(is_right, "auction {id}: {auction:?}");
        }
        auctions.values().filter(|auction| !auction.winners.is_empty()).count()
    }
}

/// Calls differ in their points, so that one which is lost and one which is doubled do not cancel out.
fn points_of(call: usize) -> u64 {
    call as u64 % 997 + 1
}

/// The ids of the gems in the bots' bags, in order.
fn gems_of(bots: &[Bot<'_>]) -> Vec<String> {
    let stacks = bots.iter().flat_map(|bot| &bot.bag().stacks);
    let mut ids: Vec<_> = stacks.filter(|stack| stack.item == "gem").map(|stack| stack.id.clone()).collect();
    ids.sort();
    ids
}
