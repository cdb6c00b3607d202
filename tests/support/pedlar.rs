//! A player who moves coins and hats round the corner at (32, 32), and holds its bag to every answer that it gets.

use std::cell::Cell;
use std::convert::Infallible;

use fastrand::Rng;
use marchland::Vec3;
use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Stack, notice, refused};

use super::{ask, soon};

/// How many coins and hats.
pub type Goods = [i64; 2];

pub fn goods<'a>(stacks: impl IntoIterator<Item = &'a Stack>) -> Goods {
    let stacks = Vec::from_iter(stacks);
    ["coin", "hat"].map(|item| stacks.iter().filter(|it| it.item == item).map(|it| i64::from(it.count)).sum())
}

pub fn less(a: Goods, b: Goods) -> Goods {
    [a[0] - b[0], a[1] - b[1]]
}

pub struct Pedlar {
    client: Client,
    rng: Rng,
    /// Its goods when it had its last answer.
    had: Goods,
    /// What the request that has no answer yet would add to them.
    doubt: Goods,
}

impl Pedlar {
    pub fn new(client: Client, rng: Rng) -> Self {
        Self { had: goods(&client.view().bag().stacks), client, rng, doubt: [0; 2] }
    }

    /// What it has for certain, and what may have been added to that. A bag that it was told of counts as confirmed,
    /// even if the word `done` did not get through.
    pub fn last_told(&self) -> (Goods, Goods) {
        match goods(&self.client.view().bag().stacks) {
            told if told == self.had => (told, self.doubt),
            told => (told, [0; 2]),
        }
    }

    pub async fn play(&mut self, done: &Cell<u32>) -> Result<Infallible, ClientError> {
        loop {
            let spot = Vec3::new(30.0 + self.rng.f32() * 4.0, 0.0, 30.0 + self.rng.f32() * 4.0);
            self.client.send(Request::GoTo(spot.into())).await?;
            let is_done = match self.choose() {
                (request @ Request::Offer(_), given) => self.trade(request, given).await?,
                (request, change) => {
                    self.doubt = change;
                    ask(&mut self.client, request).await?
                }
            };
            let now = goods(&self.client.view().bag().stacks);
            assert_eq!(less(now, self.had), if is_done { self.doubt } else { [0; 2] });
            (self.had, self.doubt) = (now, [0; 2]);
            done.set(done.get() + u32::from(is_done));
        }
    }

    /// A request, and what it would add to its goods.
    fn choose(&mut self) -> (Request, Goods) {
        let view = self.client.view();
        let rng = &mut self.rng;
        let pile =
            rng.choice(Vec::from_iter(view.entities().filter_map(|it| Some((it.id, it.pile.as_ref()?)))));
        let Some(stack) = rng.choice(&view.bag().stacks) else {
            return pile
                .map_or((Request::PickUp(0), [0; 2]), |(id, pile)| (Request::PickUp(id), goods([pile])));
        };
        let mut part = stack.clone();
        part.count = rng.u32(1..=stack.count);
        let portion = stack.portion(part.count);
        let given = less([0; 2], goods([&part]));
        let others = Vec::from_iter(
            view.entities().filter(|it| it.is_player && Some(*it) != view.me()).map(|it| it.id),
        );
        match (rng.u8(..12), pile, view.trading().suitors.first().copied()) {
            (.., Some(suitor)) if stack.worn.is_empty() => (Request::offer(suitor, [portion]), given),
            (0, ..) if !others.is_empty() => (Request::offer(rng.choice(others).unwrap(), [portion]), given),
            (..6, Some((id, pile)), _) => (Request::PickUp(id), goods([pile])),
            (..9, ..) => (Request::Drop(portion), given),
            (9, ..) => (Request::Split(portion), [0; 2]),
            (10, ..) => (Request::combine(stack, rng.choice(&view.bag().stacks).unwrap()), [0; 2]),
            _ => (Request::Equip(stack.id.clone()), [0; 2]),
        }
    }

    /// Gives the other side a few ticks to make an offer. Returns whether the trade was made.
    async fn trade(&mut self, offer: Request, given: Goods) -> Result<bool, ClientError> {
        self.client.send(offer).await?;
        self.client.send(Request::Ping(20)).await?;
        let mut is_made = false;
        loop {
            match soon(self.client.next()).await? {
                News::Notice(notice::Kind::Trading(it)) if self.doubt == [0; 2] => {
                    if let Some(theirs) = it.theirs.filter(|theirs| !theirs.is_accepted) {
                        self.doubt = less(goods(&theirs.stacks), less([0; 2], given));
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
