//! `kill -9` under players who move items round a corner, judged from nothing but what they were told.
//!
//! `ROUNDS=200` runs more rounds.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::convert::Infallible;

use fastrand::Rng;
use futures_util::future::join_all;
use marchland::Vec3;
use marchland::client::{Client, ClientError, News, Request, View};
use marchland::wire::{Hello, Stack, notice, refused};
use tempfile::tempdir;

use crate::support::{Process, ask, marchland, market, soon, stdout, walk};

const PLAYERS: usize = 12;

/// How many coins and hats.
type Goods = [i64; 2];

fn goods<'a>(stacks: impl IntoIterator<Item = &'a Stack>) -> Goods {
    let mut goods = [0; 2];
    stacks.into_iter().for_each(|stack| goods[usize::from(stack.item == "hat")] += i64::from(stack.count));
    goods
}

fn less(a: Goods, b: Goods) -> Goods {
    [a[0] - b[0], a[1] - b[1]]
}

struct Pedlar {
    client: Client,
    rng: Rng,
    /// Its goods when it had its last answer.
    had: Goods,
    /// What the request that has no answer yet would add to them.
    doubt: Goods,
}

impl Pedlar {
    async fn play(&mut self, done: &Cell<u32>) -> Result<Infallible, ClientError> {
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
        let (view, rng) = (self.client.view(), &mut self.rng);
        let pile =
            rng.choice(Vec::from_iter(view.entities().filter_map(|it| Some((it.id, it.pile.as_ref()?)))));
        let Some(stack) = rng.choice(&view.bag().stacks) else {
            return pile
                .map_or((Request::PickUp(0), [0; 2]), |(id, pile)| (Request::PickUp(id), goods([pile])));
        };
        let mut part = stack.clone();
        part.count = rng.u32(1..=stack.count);
        let (portion, given) = (stack.portion(part.count), less([0; 2], goods([&part])));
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

/// Every stack that these players can see or have, by id. None may be in two places.
fn stock<'a>(views: &[&'a View]) -> BTreeMap<&'a str, &'a Stack> {
    let held = views.iter().flat_map(|view| &view.bag().stacks);
    let mut stock = BTreeMap::new();
    for stack in held.chain(views[0].entities().filter_map(|it| it.pile.as_ref())) {
        assert!(stock.insert(&*stack.id, stack).is_none(), "{stack:?} is there twice");
    }
    stock
}

async fn come_back(server: &Process) -> Vec<Client> {
    let names: Vec<_> = (0..PLAYERS).map(|number| format!("P{number}")).collect();
    let mut clients =
        join_all(names.iter().map(|name| server.join(Hello::returning(name, &name.repeat(16))))).await;
    // Each zone is sent its ground as it starts, and none takes a player before it has started. So a walk
    // through all four ends with every pile in view.
    for corner in [[31.0, 31.0], [33.0, 31.0], [33.0, 33.0], [31.0, 33.0], [31.0, 31.0]] {
        walk(&mut clients[0], corner).await;
    }
    clients
}

#[tokio::test]
async fn kill_9_loses_and_doubles_nothing() {
    let rounds = std::env::var("ROUNDS").map_or(4, |text| text.parse().unwrap());
    let directory = tempdir().unwrap();
    let (world, data) = (market(directory.path()), directory.path().join("data"));
    let (mut rng, mut expected) = (Rng::with_seed(1), vec![([1000, 2], [0; 2]); PLAYERS]);
    let (mut confirmed, mut in_doubt, mut stood) = (0, 0, 0);
    for round in 0..=rounds {
        let mut server = Process::serve(&world, &data);
        let clients = come_back(&server).await;
        for (client, (had, doubt)) in clients.iter().zip(&expected) {
            let change = less(goods(&client.view().bag().stacks), *had);
            assert!(
                change == [0; 2] || change == *doubt,
                "round {round}: {had:?} changed by {change:?}, not {doubt:?}"
            );
            (in_doubt, stood) = (in_doubt + u32::from(*doubt != [0; 2]), stood + u32::from(change != [0; 2]));
        }
        let views: Vec<_> = clients.iter().map(Client::view).collect();
        assert_eq!(
            goods(stock(&views).into_values()),
            [1000, 2].map(|each| each * PLAYERS as i64),
            "round {round}"
        );

        let pedlar = |client: Client| Pedlar {
            had: goods(&client.view().bag().stacks),
            client,
            rng: rng.fork(),
            doubt: [0; 2],
        };
        let (mut pedlars, done): (Vec<_>, _) = (clients.into_iter().map(pedlar).collect(), Cell::new(0));
        let (enough, lag) = (rng.u32(20..200), rng.u32(..20_000));
        let kill = async {
            while done.get() < enough {
                tokio::task::yield_now().await;
            }
            // So that the kill does not always come at the same moment of a tick.
            for _ in 0..lag {
                tokio::task::yield_now().await;
            }
            server.kill();
        };
        soon(async { tokio::join!(join_all(pedlars.iter_mut().map(|pedlar| pedlar.play(&done))), kill) })
            .await;
        server.wait();
        // A bag that it was told of counts as confirmed, even if the word `done` did not get through.
        let last_told = |pedlar: &Pedlar| match goods(&pedlar.client.view().bag().stacks) {
            told if told == pedlar.had => (told, pedlar.doubt),
            told => (told, [0; 2]),
        };
        (expected, confirmed) = (pedlars.iter().map(last_told).collect(), confirmed + done.get());
    }
    assert!(stdout(marchland().arg("audit").arg("--data").arg(&data)).ends_with("The items add up.\n"));
    println!("{rounds} rounds: {confirmed} confirmed; {in_doubt} cut off, of which {stood} had been stored");
}
