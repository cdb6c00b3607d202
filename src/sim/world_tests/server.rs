//! The server that one test plays on: its clock, its crashes, and its players' logins.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;

use super::error::{StepError, StepResult};
use super::player::{PlayerId, TestPlayer};
use crate::client::{Request, View};
use crate::content::World;
use crate::model::{EntityId, SpawnCatalog, Swing};
use crate::protocol::Protocol;
use crate::script::{Fault, ScriptLogEntry};
use crate::sim::test_world::{JWT_SECRET, START_MS};
use crate::sim::{ClientId, TestWorld};
use crate::store::memory::MemoryBackend;
use crate::wire::{Hello, Pose, Vitals};

/// The most ticks in one test. Time that [`TestServer::skip`] jumps over takes none.
const MAX_TICKS: u32 = 100_000;
const MAX_PLAYERS: usize = 200;
const MAX_HOOK_FAILURES: usize = 8;
const MAX_OUTPUT_LINES: usize = 100;
/// How long a step of a test waits for its outcome.
pub const TIMEOUT_MS: u64 = 120_000;
/// Enough ticks for a request to be committed, and for its effects to reach a neighbouring zone and its players.
const SETTLE_TICKS: u32 = 5;
/// How often players ping. The mock client's own pings go by the clock, and a skip jumps over them.
const PING_TICKS: u32 = 4;
/// A skip jumps only once no player's pose or vitals have changed for this long.
const QUIET_MS: u64 = 3000;

pub struct TestServer {
    pub sim: TestWorld,
    pub players: Vec<TestPlayer>,
    pub output: VecDeque<String>,
    /// The failures of hooks, other than those that a player was refused for.
    pub hook_failures: Vec<Fault>,
    ticks: u32,
    /// How many calls have been given a key of their own.
    pub call_count: u32,
}

impl TestServer {
    pub fn new(world: Arc<World>, catalog: SpawnCatalog, seed: u64) -> Self {
        let sim = TestWorld::start(world, catalog, MemoryBackend::default(), seed, START_MS);
        Self {
            sim,
            players: Vec::new(),
            output: VecDeque::new(),
            hook_failures: Vec::new(),
            ticks: 0,
            call_count: 0,
        }
    }

    pub fn print(&mut self, line: String) {
        if self.output.len() == MAX_OUTPUT_LINES {
            self.output.pop_front();
        }
        self.output.push_back(line);
    }

    /// Fails if a hook has failed.
    pub fn check_hooks(&self) -> StepResult {
        self.hook_failures.first().map_or(Ok(()), |fault| Err(StepError::ScriptFailed(fault.clone())))
    }

    /// Runs one tick, and collects what the players are told and what the scripts log.
    pub fn tick(&mut self) -> StepResult {
        if self.ticks == MAX_TICKS {
            return Err(
                format!("a test runs at most {MAX_TICKS} ticks; pass long times with `world:skip`, which still takes a tick for each timer that falls due").into()
            );
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(PING_TICKS) {
            for client in self.players.iter().filter_map(|player| player.client) {
                self.sim[client].ping();
            }
        }
        self.sim.tick();
        for player in &mut self.players {
            let Some(client) = player.client else { continue };
            for news in mem::take(&mut self.sim[client].view_events) {
                player.record(news);
            }
        }
        let mut log: Vec<_> = self.sim.zones.values_mut().flat_map(|zone| zone.poll_script_log()).collect();
        log.extend(self.sim.hubs.values_mut().flat_map(|hub| hub.poll_script_log()));
        log.extend(self.sim.jobs.poll_script_log());
        for entry in log {
            match entry {
                ScriptLogEntry::Printed((file, line), text) => self.print(format!("{file}:{line}: {text}")),
                ScriptLogEntry::Failed(fault, _) if self.hook_failures.len() < MAX_HOOK_FAILURES => {
                    self.hook_failures.push(fault)
                }
                ScriptLogEntry::Failed(..) => {}
            }
        }
        Ok(())
    }

    /// Runs ticks until what has just been done has had its effects.
    pub fn settle(&mut self) -> StepResult {
        (0..SETTLE_TICKS).try_for_each(|_| self.tick())
    }

    /// Runs ticks until `is_reached`. `goal` completes the sentence "Two minutes passed before…".
    pub fn until(&mut self, goal: &str, is_reached: impl Fn(&Self) -> StepResult<bool>) -> StepResult {
        let deadline_ms = self.sim.now_ms + TIMEOUT_MS;
        while !is_reached(self)? {
            if self.sim.now_ms >= deadline_ms {
                return Err(format!("two minutes passed before {goal}").into());
            }
            self.tick()?;
        }
        Ok(())
    }

    /// Lets time pass, tick by tick.
    pub fn wait(&mut self, length_ms: u64) -> StepResult {
        let end_ms = self.sim.now_ms + length_ms;
        while self.sim.now_ms < end_ms {
            self.tick()?;
        }
        Ok(())
    }

    /// Lets time pass, and jumps from one timer or job to the next while nothing else is under way.
    pub fn skip(&mut self, length_ms: u64) -> StepResult {
        let tick_ms = u64::from(self.sim.world.settings.tick_ms);
        let end_ms = self.sim.now_ms + length_ms;
        let mut states = self.player_states();
        let mut quiet_from_ms = self.sim.now_ms + QUIET_MS;
        while self.sim.now_ms < end_ms {
            let now_ms = self.sim.now_ms;
            if now_ms >= quiet_from_ms {
                let idle_until = self.sim.zones.values().map(|zone| zone.idle_until_ms(now_ms));
                let next_ms = idle_until.fold(end_ms.min(self.sim.jobs.idle_until_ms(now_ms)), u64::min);
                self.sim.pause((next_ms - now_ms) / tick_ms * tick_ms);
            }
            self.tick()?;
            if mem::replace(&mut states, self.player_states()) != states {
                quiet_from_ms = self.sim.now_ms + QUIET_MS;
            }
        }
        self.settle()
    }

    /// Kills the server, starts it again on the same disk, and logs in the players that were online.
    pub fn crash(&mut self) -> StepResult {
        self.sim = self.sim.restarted_with_same_content();
        let mut online = Vec::new();
        for (index, player) in self.players.iter_mut().enumerate() {
            online.extend(player.client.take().map(|_| PlayerId(index)));
        }
        online.into_iter().try_for_each(|id| self.log_in(id))
    }

    /// Creates an account and a character, which enters at the world's start.
    pub fn join(&mut self, name: String, class: String, language: String) -> StepResult<PlayerId> {
        if self.players.len() == MAX_PLAYERS {
            return Err(format!("a test has at most {MAX_PLAYERS} players").into());
        }
        let id = PlayerId(self.players.len());
        self.players.push(TestPlayer { name, class, language, ..TestPlayer::default() });
        self.log_in(id)?;
        let player = &mut self.players[id.0];
        let profile = self.sim.lookup().profile(&player.name).expect("a disk in memory can be read");
        player.character = profile.map(|profile| profile.id);
        Ok(id)
    }

    /// Logs in with a token, which every world accepts whatever it says of guests and passwords.
    pub fn log_in(&mut self, id: PlayerId) -> StepResult {
        let player = &mut self.players[id.0];
        if player.client.is_some() {
            return Err(format!("{} is logged in already", player.name).into());
        }
        // Each player has an address of its own, so that the limits on one address do not apply.
        self.sim.client_address = [192, 0, 2, id.0 as u8];
        let client = self.sim.open_connection(Protocol::Native);
        let hello = Hello {
            class: player.class.clone(),
            language: player.language.clone(),
            ..Hello::with_token(&player.name, &token(id))
        };
        self.sim[client].send(Request::Hello(hello));
        player.client = Some(client);
        player.disconnect_reason = None;
        self.until("the player entered the world", |server| Ok(server.view(id)?.me().is_some()))?;
        self.settle()
    }

    pub fn log_out(&mut self, id: PlayerId) -> StepResult {
        let client = self.client(id)?;
        self.sim[client].log_out();
        self.players[id.0].client = None;
        self.until("the player left the world", |server| Ok(!server.sim.sessions.contains_key(&client)))?;
        self.settle()
    }

    pub fn client(&self, id: PlayerId) -> StepResult<ClientId> {
        match &self.players[id.0] {
            TestPlayer { name, client: None, .. } => Err(format!("{name} is logged out").into()),
            TestPlayer { name, disconnect_reason: Some(why), .. } => {
                Err(format!("the server turned {name} away: {why}").into())
            }
            TestPlayer { client: Some(client), .. } => Ok(*client),
        }
    }

    pub fn view(&self, id: PlayerId) -> StepResult<&View> {
        Ok(&self.sim[self.client(id)?].view)
    }

    /// Whether the player with this entity id has an ability waiting, or one under way other than an auto-attack's.
    pub fn is_using_ability(&self, id: i32) -> bool {
        let copies =
            self.sim.zones.values().filter_map(|zone| zone.snapshot()?.find(EntityId(id))?.private.as_ref());
        copies.map(|private| &private.state).any(|state| {
            let is_own_choice = |swing: &Swing| self.sim.world.abilities.get(&swing.ability.id).is_some();
            state.queued.is_some() || state.combat.swing.as_deref().is_some_and(is_own_choice)
        })
    }

    fn player_states(&self) -> Vec<(Option<Pose>, Option<Vitals>)> {
        let entities = self.players.iter().filter_map(|player| self.sim[player.client?].view.me());
        entities.map(|entity| (entity.pose, entity.vitals.clone())).collect()
    }
}

fn token(id: PlayerId) -> String {
    let claims = json!({ "sub": id.0.to_string(), "exp": u32::MAX });
    let key = EncodingKey::from_secret(JWT_SECRET.as_bytes());
    jsonwebtoken::encode(&Header::default(), &claims, &key).expect("a secret can sign any claims")
}
