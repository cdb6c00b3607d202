//! A player who moves coins and gems through windows, and holds its bag to all that it is told.

use std::convert::Infallible;

use fastrand::Rng;
use marchland::Vec3;
use marchland::client::{Client, Request};
use marchland::wire::{Bag, Hello};

use super::connection::{Connection, Contents, CutOff};
use super::{BOTS, Economy};
use crate::support::{eventually, with_timeout};

/// How many coins and gems.
type Counts = [i64; 2];

pub struct Bot<'a> {
    pub number: usize,
    economy: &'a Economy,
    rng: Rng,
    connection: Connection,
    /// What its bag holds for certain.
    confirmed: Counts,
    /// What the request that is under way would add to that.
    pending: Counts,
}

impl<'a> Bot<'a> {
    pub fn name(number: usize) -> String {
        format!("P{number}")
    }

    pub async fn join(number: usize, economy: &'a Economy) -> Self {
        let connection = connect(number, economy).await;
        let confirmed = counts_in(connection.client.view().bag());
        Self { number, economy, rng: Rng::with_seed(number as u64), connection, confirmed, pending: [0; 2] }
    }

    pub async fn found_guild(bots: &mut [Self]) {
        let (leader, members) = bots.split_first_mut().unwrap();
        leader.connection.open("guilds").await.unwrap();
        leader.connection.press("guilds", "create:0", &[("name", "Otters")]).await.unwrap();
        for member in members {
            leader
                .connection
                .press("guilds", "invite", &[("name", &Self::name(member.number))])
                .await
                .unwrap();
            member.connection.open("guilds").await.unwrap();
            member.connection.press("guilds", "accept:otters", &[]).await.unwrap();
            assert!(member.has_been_told("You have joined"), "{:?}", member.connection.told);
        }
    }

    pub fn bag(&self) -> &Bag {
        self.connection.client.view().bag()
    }

    pub async fn play(&mut self) -> Infallible {
        loop {
            if self.act().await.is_err() {
                self.economy.unanswered.update(|count| count + 1);
                self.reconnect().await;
            }
        }
    }

    /// Must find its bag as it was last told, or with the change that had no answer.
    pub async fn reconnect(&mut self) {
        if counts_in(self.bag()) != self.confirmed {
            self.confirm_bag();
        }
        self.connection = connect(self.number, self.economy).await;
        self.confirm_bag();
    }

    pub async fn collect_everything(&mut self) {
        while self.collect_claim().await.unwrap() {}
        while self.read_letter().await.unwrap() {}
        self.connection.open("guilds_bank").await.unwrap();
        let texts = self.connection.contents("guilds_bank").texts;
        let balance = texts.iter().find_map(|text| text.strip_prefix("Balance: ")).unwrap();
        let balance = balance.replace(',', "").parse().unwrap();
        self.use_guild_bank(balance).await.unwrap();
    }

    pub async fn wait_for_vouchers(&mut self, count: u64) {
        with_timeout(self.connection.client.until(|view| view.bag().count("voucher") >= count))
            .await
            .unwrap();
        self.connection.request(Request::Ping(0)).await.unwrap();
    }

    async fn act(&mut self) -> Result<(), CutOff> {
        let spot = Vec3::new(30.0 + self.rng.f32() * 4.0, 0.0, 30.0 + self.rng.f32() * 4.0);
        self.connection.client.send(Request::GoTo(spot.into())).await.map_err(|_| CutOff)?;
        let amount = self.rng.i64(1..50);
        match self.rng.u8(..9) {
            0 => self.use_guild_bank(-amount).await,
            1 => self.use_guild_bank(amount).await,
            2 => self.send_letter(amount).await,
            3 => self.read_letter().await.map(drop),
            4 => self.sell_gem().await,
            5 | 6 => self.bid(amount as u32).await,
            _ => self.collect_claim().await.map(drop),
        }
    }

    /// Withdraws coins, or deposits them if `change` is negative.
    async fn use_guild_bank(&mut self, change: i64) -> Result<(), CutOff> {
        self.connection.open("guilds_bank").await?;
        let (action, success) =
            if change < 0 { ("deposit", "You have deposited") } else { ("withdraw", "You have withdrawn") };
        let request = Request::press("guilds_bank", action, &[("amount", &change.abs().to_string())]);
        self.transfer(request, [change, 0], success).await.map(drop)
    }

    async fn send_letter(&mut self, money: i64) -> Result<(), CutOff> {
        self.connection.open("mail").await?;
        self.connection.press("mail", "compose", &[]).await?;
        if let Some(gem) = self.bag().find("gem").filter(|_| money % 3 == 0) {
            self.connection.press("mail", &format!("attach:{}", gem.id), &[]).await?;
        }
        let gems = self.connection.buttons("mail", "detach:").len() as i64;
        let to = Self::name(self.rng.usize(..BOTS));
        let values = [("to", &*to), ("subject", "Hello"), ("money", &money.to_string())];
        self.transfer(Request::press("mail", "send:0", &values), [-money, -gems], "Your letter to")
            .await
            .map(drop)
    }

    /// Empties and deletes the newest letter. Returns false if there is none.
    async fn read_letter(&mut self) -> Result<bool, CutOff> {
        self.connection.open("mail").await?;
        let Some((read, _)) = self.connection.buttons("mail", "read:").into_iter().next() else {
            return Ok(false);
        };
        self.connection.press("mail", &read, &[]).await?;
        let attached = counts_of(&self.connection.contents("mail"));
        self.transfer(Request::press("mail", &read.replace("read", "take"), &[]), attached, "You take")
            .await?;
        self.connection.press("mail", &read.replace("read", "delete"), &[]).await?;
        Ok(true)
    }

    async fn sell_gem(&mut self) -> Result<(), CutOff> {
        let Some(gem) = self.bag().find("gem") else { return Ok(()) };
        let sell = Request::press("auction", &format!("sell:{}:0:0", gem.id), &[("price", "1")]);
        self.open_auction_tab("tab:sell").await?;
        self.transfer(sell, [0, -1], "You list").await.map(drop)
    }

    async fn bid(&mut self, amount: u32) -> Result<(), CutOff> {
        self.open_auction_tab("tab:browse").await?;
        let Some((action, _)) = self.rng.choice(self.connection.buttons("auction", "bid:")) else {
            return Ok(());
        };
        let id = action["bid:".len()..].parse().unwrap();
        let auctions = &self.economy.auctions;
        auctions
            .borrow_mut()
            .entry(id)
            .or_default()
            .bids
            .entry(self.number)
            .and_modify(|bid| *bid = amount.max(*bid))
            .or_insert(amount);
        let request = Request::press("auction", &action, &[("amount", &amount.to_string())]);
        if self.transfer(request, [-i64::from(amount), 0], "You bid").await? {
            let mut auctions = auctions.borrow_mut();
            let highest = &mut auctions.get_mut(&id).unwrap().highest_confirmed_bid;
            *highest = Some(amount).max(*highest);
        }
        Ok(())
    }

    /// Collects one claim. Returns false if there is none.
    async fn collect_claim(&mut self) -> Result<bool, CutOff> {
        self.open_auction_tab("tab:claims").await?;
        let Some((action, row)) = self.connection.buttons("auction", "collect:").pop() else {
            return Ok(false);
        };
        if let Some(rest) = row.texts.iter().find_map(|text| text.strip_prefix("You have won auction ")) {
            let id = rest.split_once('.').unwrap().0.parse().unwrap();
            self.economy.auctions.borrow_mut().entry(id).or_default().winners.insert(self.number);
        }
        self.transfer(Request::press("auction", &action, &[]), counts_of(&row), "You collect").await?;
        Ok(true)
    }

    async fn open_auction_tab(&mut self, tab: &str) -> Result<(), CutOff> {
        self.connection.open("auction").await?;
        self.connection.press("auction", tab, &[]).await
    }

    /// Sends a request that would change its bag by `change`. Returns whether it has.
    async fn transfer(&mut self, request: Request, change: Counts, success: &str) -> Result<bool, CutOff> {
        self.pending = change;
        let answer = self.connection.request(request).await;
        if self.has_been_told(success) {
            self.confirmed = [self.confirmed[0] + change[0], self.confirmed[1] + change[1]];
            self.pending = [0; 2];
        }
        answer?;
        let is_done = self.confirm_bag() || self.has_been_told(success);
        self.economy.transfers[self.number].update(|count| count + u32::from(is_done));
        Ok(is_done)
    }

    /// Checks the bag on show, and takes it as certain. Returns whether it has the pending change.
    fn confirm_bag(&mut self) -> bool {
        let counts = counts_in(self.bag());
        let change = [counts[0] - self.confirmed[0], counts[1] - self.confirmed[1]];
        assert!(
            change == [0; 2] || change == self.pending,
            "P{}: {:?} changed by {change:?}, not {:?}",
            self.number,
            self.confirmed,
            self.pending
        );
        self.confirmed = counts;
        self.pending = [0; 2];
        change != [0; 2]
    }

    fn has_been_told(&self, beginning: &str) -> bool {
        self.connection.told.iter().any(|text| text.starts_with(beginning))
    }
}

/// Logs in at any running server, and waits until the requests of the last connection have been handled.
async fn connect(number: usize, economy: &Economy) -> Connection {
    let name = Bot::name(number);
    let mut attempts = number..;
    eventually(async || {
        let (address, _) = economy.server(attempts.next()?)?;
        let client = Client::join(address, Hello::returning(&name, &name.repeat(16))).await.ok()?;
        let mut connection = Connection { client, told: Vec::new() };
        connection.request(Request::Ping(0)).await.ok().map(|()| connection)
    })
    .await
}

fn counts_in(bag: &Bag) -> Counts {
    ["coin", "gem"].map(|item| bag.count(item) as i64)
}

fn counts_of(Contents { items, .. }: &Contents) -> Counts {
    ["coin", "gem"]
        .map(|item| items.iter().filter(|(id, _)| id == item).map(|(_, count)| i64::from(*count)).sum())
}
