//! Players who send random requests, sensible or not.

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::request_checker::RequestChecker;
use crate::client::{Request, View};
use crate::sim::{ClientId, TestWorld, gameplay_arena, point};
use crate::wire::pet_order::Kind;
use crate::wire::{Button, Entity, Hello, Portion, Stack};

pub struct RandomPlayer {
    pub number: usize,
    centre: Vec2,
    pub client: Option<ClientId>,
    /// Which of the player's connections this is, and how many numbered commands the player has sent on it.
    pub last_command: (u8, u32),
    has_settled: bool,
    /// Set for a player that gives its requests ids and sends movement inputs, as the client libraries do.
    pub requests: Option<RequestChecker>,
}

impl RandomPlayer {
    pub fn new(number: usize, centre: Vec2) -> Self {
        Self { number, centre, client: None, last_command: (0, 0), has_settled: false, requests: None }
    }

    /// Makes every other player one that uses request ids.
    pub fn with_mixed_clients(self) -> Self {
        Self { requests: (self.number % 2 == 1).then(RequestChecker::default), ..self }
    }

    pub fn play(&mut self, sim: &mut TestWorld, rng: &mut Rng) {
        let Some(client) = self.connect(sim) else { return };
        if rng.u32(..150) == 0 {
            return self.disconnect(sim, rng);
        }
        for _ in 0..rng.choice([0, 0, 1, 1, 2, 4]).unwrap() {
            let request = self.random_request(&sim[client].view, rng);
            let request = request.unwrap_or_else(|| self.numbered_command());
            match &mut self.requests {
                Some(requests) => requests.send(&mut sim[client], request),
                None => sim[client].send(request),
            }
        }
        if let Some(requests) = self.requests.as_mut().filter(|_| rng.u8(..8) == 0) {
            requests.send_input(&mut sim[client], Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5));
        }
    }

    /// Logs out, is cut off or is replaced. The player logs in again at once.
    pub fn disconnect(&mut self, sim: &mut TestWorld, rng: &mut Rng) {
        let Some(client) = self.client.take() else { return };
        match rng.u8(..3) {
            0 => sim[client].log_out(),
            how => sim[client].has_hung_up = how == 1,
        }
    }

    /// Stops moving and attacking, with one last numbered command. Returns the entity's id once the player is in the
    /// world and has had all its answers.
    pub fn settle(&mut self, sim: &mut TestWorld) -> Option<i32> {
        let client = self.connect(sim)?;
        if !std::mem::replace(&mut self.has_settled, true) {
            sim[client].send(Request::Steer(point(0.0, 0.0)));
            sim[client].send(Request::StopAttack(true));
            // An acceptance is not answered for as long as its trade is open.
            if let Some(requests) = &mut self.requests {
                requests.send(&mut sim[client], Request::CancelTrade(true));
            }
            sim[client].send(self.numbered_command());
        }
        let is_answered = self.requests.as_ref().is_none_or(|requests| requests.is_settled(&sim[client]));
        is_answered.then(|| sim[client].id())
    }

    /// Connects if necessary. Returns the connection once the player is in the world.
    pub fn connect(&mut self, sim: &mut TestWorld) -> Option<ClientId> {
        if self
            .client
            .is_none_or(|client| sim.sessions.get(&client).is_none_or(|session| session.is_closed()))
        {
            let name = format!("P{}", self.number);
            let at = self.centre + Vec2::from_angle(self.number as f32) * 3.0;
            self.client = Some(sim.send_hello(Hello::returning(&name, &name.repeat(16)), at.into()));
            self.last_command = (self.last_command.0 + 1, 0);
            self.has_settled = false;
            self.requests = self.requests.as_ref().map(|_| RequestChecker::default());
        }
        self.client.filter(|client| sim[*client].view.me().is_some())
    }

    fn numbered_command(&mut self) -> Request {
        self.last_command.1 += 1;
        Request::animate(self.last_command.0, self.last_command.1 as f32)
    }

    fn random_request(&self, view: &View, rng: &mut Rng) -> Option<Request> {
        let me = view.me()?;
        let trading = view.trading();
        let button = rng.choice([Button::Primary, Button::Primary, Button::Secondary, Button::Tertiary])?;
        let is_target = |other: &Entity| other.pile.is_none() && !other.is_dead();
        Some(match rng.u32(..40) {
            _ if me.is_dead() && rng.bool() => Request::Respawn(true),
            ..20 if trading.theirs.as_ref().is_some_and(|it| !it.is_accepted) => {
                Request::Accept(trading.theirs.as_ref()?.number)
            }
            ..20 if trading.with == 0 && !trading.suitors.is_empty() => {
                Request::offer(trading.suitors[0], random_portion(view, rng))
            }
            0..3 => {
                let to = self.centre + Vec2::from_angle(rng.f32() * 7.0) * rng.f32() * 9.0;
                Request::GoTo(point(to.x, to.y))
            }
            3..6 => Request::GoTo(pick_nearby(view, rng, |other| !other.is_player)?.position().into()),
            6..11 => Request::act(button, pick_nearby(view, rng, is_target)?.id),
            11..14 => Request::auto_attack(Button::Primary, pick_nearby(view, rng, is_target)?.id),
            14..19 => Request::PickUp(pick_nearby(view, rng, |other| other.pile.is_some())?.id),
            19 => Request::Drop(random_portion(view, rng)?),
            20 => Request::Split(random_portion(view, rng)?),
            21 => Request::combine(random_stack(view, rng)?, random_stack(view, rng)?),
            22 if rng.u8(..3) == 0 => Request::Destroy(random_portion(view, rng)?),
            23 | 24 => Request::Equip(random_stack(view, rng)?.id.clone()),
            25 => Request::Unequip(random_stack(view, rng)?.id.clone()),
            26 => Request::Consume(view.bag().find("potion")?.id.clone()),
            27 => {
                Request::offer(pick_nearby(view, rng, |other| other.is_player)?.id, random_portion(view, rng))
            }
            28 if rng.bool() => Request::CancelTrade(true),
            29 => Request::Invite(format!("P{}", rng.u8(..6))),
            30 => Request::JoinParty(format!("P{}", rng.u8(..6))),
            31 if rng.u8(..4) == 0 => Request::LeaveParty(true),
            32 | 33 if !view.sheet().commands.is_empty() => Request::say("/bet"),
            34.. if view.sheet().abilities.iter().any(|it| it.id == "fireball") => {
                gameplay_request(view, rng)?
            }
            _ => return None,
        })
    }
}

/// Picks a request that only a world with [`gameplay_arena::RULES`] has an answer to.
fn gameplay_request(view: &View, rng: &mut Rng) -> Option<Request> {
    let is_fighter = |other: &Entity| other.pile.is_none() && !other.is_object;
    Some(match rng.u8(..12) {
        0..3 => Request::cast(rng.choice(gameplay_arena::ABILITIES)?, pick_nearby(view, rng, is_fighter)?.id),
        3 => Request::cast_at("meteor", pick_nearby(view, rng, is_fighter)?.position()),
        4..8 => Request::talk(pick_nearby(view, rng, |other| other.talks)?.id, ""),
        8 => Request::order_pet(
            rng.choice([Kind::Attack, Kind::Attack, Kind::Follow, Kind::Stay])?,
            pick_nearby(view, rng, is_fighter)?.id,
        ),
        9 => Request::say("/shop"),
        10 => Request::press("shop", rng.choice(["buy", "title", "steal"])?, &[]),
        _ if view.pet().is_none() => Request::say("/pet"),
        _ => return None,
    })
}

/// Picks one of the two nearest wanted entities.
fn pick_nearby<'a>(view: &'a View, rng: &mut Rng, is_wanted: impl Fn(&Entity) -> bool) -> Option<&'a Entity> {
    let me = view.me()?;
    let mut others: Vec<_> = view.entities().filter(|other| other.id != me.id && is_wanted(other)).collect();
    others.sort_by_key(|other| ((other.position().distance(me.position()) * 64.0) as u32, other.id));
    others.truncate(2);
    rng.choice(others)
}

fn random_stack<'a>(view: &'a View, rng: &mut Rng) -> Option<&'a Stack> {
    rng.choice(&view.bag().stacks)
}

fn random_portion(view: &View, rng: &mut Rng) -> Option<Portion> {
    let stack = random_stack(view, rng)?;
    let all = stack.count;
    Some(stack.portion(rng.choice([0, 1, 1, all / 2, all, all, all + 1, u32::MAX])?))
}
