//! A player who moves coins and hats round the corner at (32, 32), and holds its bag to every answer that it gets.

use std::cell::Cell;
use std::convert::Infallible;

use fastrand::Rng;
use marchland::Vec3;
use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Stack, notice, refused};

use super::{send_item_request, with_timeout};

/// How many coins and hats.
pub type ItemCounts = [i64; 2];

pub fn count_items<'a>(stacks: impl IntoIterator<Item = &'a Stack>) -> ItemCounts {
    let stacks = Vec::from_iter(stacks);
    ["coin", "hat"].map(|item| stacks.iter().filter(|it| it.item == item).map(|it| i64::from(it.count)).sum())
}

pub fn subtract_counts(a: ItemCounts, b: ItemCounts) -> ItemCounts {
    [a[0] - b[0], a[1] - b[1]]
}

pub struct ItemTrader {
    client: Client,
    rng: Rng,
    /// Its item counts when it had its last answer.
    confirmed_counts: ItemCounts,
    /// What the request that has no answer yet would add to them.
    pending_change: ItemCounts,
}

impl ItemTrader {
    pub fn new(client: Client, rng: Rng) -> Self {
        Self {
            confirmed_counts: count_items(&client.view().bag().stacks),
            client,
            rng,
            pending_change: [0; 2],
        }
    }

    /// What it has for certain, and what may have been added to that. A bag that it was told of counts as confirmed,
    /// even if the word `done` did not get through.
    pub fn confirmed_and_pending(&self) -> (ItemCounts, ItemCounts) {
        match count_items(&self.client.view().bag().stacks) {
            in_bag if in_bag == self.confirmed_counts => (in_bag, self.pending_change),
            in_bag => (in_bag, [0; 2]),
        }
    }

    pub async fn play(&mut self, done: &Cell<u32>) -> Result<Infallible, ClientError> {
        loop {
            let spot = Vec3::new(30.0 + self.rng.f32() * 4.0, 0.0, 30.0 + self.rng.f32() * 4.0);
            self.client.send(Request::GoTo(spot.into())).await?;
            let is_done = match self.random_request() {
                (request @ Request::Offer(_), outgoing_change) => {
                    self.trade(request, outgoing_change).await?
                }
                (request, change) => {
                    self.pending_change = change;
                    send_item_request(&mut self.client, request).await?
                }
            };
            let now = count_items(&self.client.view().bag().stacks);
            assert_eq!(
                subtract_counts(now, self.confirmed_counts),
                if is_done { self.pending_change } else { [0; 2] }
            );
            (self.confirmed_counts, self.pending_change) = (now, [0; 2]);
            done.set(done.get() + u32::from(is_done));
        }
    }

    /// A request, and what it would add to its item counts.
    fn random_request(&mut self) -> (Request, ItemCounts) {
        let view = self.client.view();
        let rng = &mut self.rng;
        let pile =
            rng.choice(Vec::from_iter(view.entities().filter_map(|it| Some((it.id, it.pile.as_ref()?)))));
        let Some(stack) = rng.choice(&view.bag().stacks) else {
            return pile.map_or((Request::PickUp(0), [0; 2]), |(id, pile)| {
                (Request::PickUp(id), count_items([pile]))
            });
        };
        let mut part = stack.clone();
        part.count = rng.u32(1..=stack.count);
        let portion = stack.portion(part.count);
        let outgoing_change = subtract_counts([0; 2], count_items([&part]));
        let others = Vec::from_iter(
            view.entities().filter(|it| it.is_player && Some(*it) != view.me()).map(|it| it.id),
        );
        match (rng.u8(..12), pile, view.trading().suitors.first().copied()) {
            (.., Some(suitor)) if stack.worn.is_empty() => {
                (Request::offer(suitor, [portion]), outgoing_change)
            }
            (0, ..) if !others.is_empty() => {
                (Request::offer(rng.choice(others).unwrap(), [portion]), outgoing_change)
            }
            (..6, Some((id, pile)), _) => (Request::PickUp(id), count_items([pile])),
            (..9, ..) => (Request::Drop(portion), outgoing_change),
            (9, ..) => (Request::Split(portion), [0; 2]),
            (10, ..) => (Request::combine(stack, rng.choice(&view.bag().stacks).unwrap()), [0; 2]),
            _ => (Request::Equip(stack.id.clone()), [0; 2]),
        }
    }

    /// Gives the other side a few ticks to make an offer. Returns whether the trade was made.
    async fn trade(&mut self, offer: Request, outgoing_change: ItemCounts) -> Result<bool, ClientError> {
        self.client.send(offer).await?;
        self.client.send(Request::Ping(20)).await?;
        let mut is_made = false;
        loop {
            match with_timeout(self.client.next()).await? {
                News::Notice(notice::Kind::Trading(it)) if self.pending_change == [0; 2] => {
                    if let Some(theirs) = it.theirs.filter(|theirs| !theirs.is_accepted) {
                        self.pending_change = subtract_counts(
                            count_items(&theirs.stacks),
                            subtract_counts([0; 2], outgoing_change),
                        );
                        self.client.send(Request::Accept(theirs.number)).await?;
                    }
                }
                News::Notice(notice::Kind::Done(_)) => is_made = true,
                News::Notice(notice::Kind::Pong(pong)) if pong.nonce > 0 && !is_made => {
                    self.client.send(Request::Ping(pong.nonce - 1)).await?;
                }
                // Commands are applied in order, so once this one is refused the trade is over.
                News::Notice(notice::Kind::Pong(_)) => {
                    self.client.send(Request::CancelTrade(true)).await?;
                    self.client.send(Request::Respawn(true)).await?;
                }
                News::Notice(notice::Kind::Refused(it)) if it.action() == refused::Action::Respawn => {
                    if self.client.view().trading().with == 0 {
                        return Ok(is_made);
                    }
                    self.client.send(Request::Ping(0)).await?;
                }
                _ => {}
            }
        }
    }
}
