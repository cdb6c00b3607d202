//! What tests have their clients do in a [`TestWorld`]. Each step runs ticks until it has its outcome.

use super::{ClientId, TestWorld, point};
use crate::client::{Request, View};
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::protocol::Protocol;
use crate::wire::refused::Reason;
use crate::wire::{Button, Hello, Play, login_refused};

impl TestWorld {
    /// Sends a hello, and does not wait for the answer.
    pub(crate) fn send_hello(&mut self, hello: Hello, at: [f32; 2]) -> ClientId {
        let client = self.connect(Protocol::Native, at);
        self[client].send(Request::Hello(hello));
        client
    }

    /// Creates a guest whose character stands at `[x, z]`, and waits until it is in the world.
    pub fn join(&mut self, name: &str, at: [f32; 2]) -> ClientId {
        self.enter_world(Hello::new(name), at)
    }

    /// Logs a guest in again with its [secret](super::MockClient::secret), and waits until it is in the world.
    pub fn log_in_again(&mut self, name: &str, secret: &str) -> ClientId {
        self.enter_world(Hello::returning(name, secret), [0.0; 2])
    }

    pub(crate) fn enter_world(&mut self, hello: Hello, at: [f32; 2]) -> ClientId {
        let client = self.send_hello(hello, at);
        self.until(|sim| sim[client].view.me().is_some());
        client
    }

    pub(crate) fn join_l2(&mut self, name: &str, at: [f32; 2]) -> ClientId {
        let client = self.connect(Protocol::L2unity, at);
        self[client].send_l2(ClientPacket::AuthRequest { username: name.into() });
        self[client].send_l2(ClientPacket::LoadWorld {});
        self.until(|sim| {
            sim[client].l2_packets.iter().any(|packet| matches!(packet, ServerPacket::PlayerInfo { .. }))
        });
        client
    }

    pub(crate) fn join_zelands(&mut self, client_id: &str, at: [f32; 2]) -> ClientId {
        let client = self.connect(Protocol::Zelands, at);
        self[client].send_amp("PlayerConnected", &[("_ask", &1), ("client_id", &client_id)]);
        self.until(|sim| !sim[client].amp_commands("PlayerSpawn").is_empty());
        client
    }

    /// Sends a hello on a new connection, and waits until it is let in or refused.
    pub(crate) fn try_login(&mut self, hello: Hello) -> Result<ClientId, login_refused::Reason> {
        let client = self.connect(Protocol::Native, [30.0, 30.0]);
        let is_for_lobby = hello.lobby;
        self.await_login(client, Request::Hello(hello), |view| {
            view.me().is_some() || is_for_lobby && view.account().is_some()
        })
    }

    pub(crate) fn try_play(
        &mut self,
        client: ClientId,
        play: Play,
    ) -> Result<ClientId, login_refused::Reason> {
        self.await_login(client, Request::Play(play), |view| view.me().is_some())
    }

    fn await_login(
        &mut self,
        client: ClientId,
        request: Request,
        is_in: impl Fn(&View) -> bool,
    ) -> Result<ClientId, login_refused::Reason> {
        let refused = self[client].login_refusals().len();
        self[client].send(request);
        self.until(|sim| is_in(&sim[client].view) || sim[client].login_refusals().len() > refused);
        self[client].login_refusals().get(refused).map_or(Ok(client), |reason| Err(*reason))
    }

    /// Logs out, and waits until the character is saved.
    pub fn leave(&mut self, client: ClientId) {
        self[client].log_out();
        self.until(|sim| !sim.sessions.contains_key(&client));
    }

    /// Sends a request, and waits until it is done or refused.
    pub fn send_and_wait(&mut self, client: ClientId, request: Request) -> Result<(), Reason> {
        let answered = self[client].answers().len();
        self[client].send(request);
        self.until(|sim| sim[client].answers().len() > answered);
        self[client].answers()[answered]
    }

    /// Sends a request with an id, and waits for its answer. Unlike [`TestWorld::send_and_wait`], it also works for
    /// requests that are otherwise answered only when refused.
    pub fn request(&mut self, client: ClientId, request: Request) -> Result<(), Reason> {
        let id = self[client].send_with_id(request);
        self.wait_for_answer(client, id)
    }

    /// Waits for the answer to the request with this id.
    pub fn wait_for_answer(&mut self, client: ClientId, request_id: u32) -> Result<(), Reason> {
        self.until(|sim| sim[client].answer_to(request_id).is_some());
        self[client].answer_to(request_id).expect("it has come")
    }

    pub(crate) fn equip_item(&mut self, client: ClientId, item: &str) {
        self.send_and_wait(client, Request::Equip(self[client].stack(item).id)).unwrap();
    }

    /// Runs to a point, and waits until the player is there.
    pub fn walk(&mut self, client: ClientId, [x, z]: [f32; 2]) {
        self[client].send(Request::GoTo(point(x, z)));
        self.until(|sim| sim[client].position_xz().distance([x, z].into()) < 0.02);
    }

    /// Attacks the named NPC until it is dead.
    pub(crate) fn attack_until_dead(&mut self, client: ClientId, name: &str) {
        let id = self[client].entity_named(name).id;
        self[client].send(Request::auto_attack(Button::Primary, id));
        self.until(|sim| sim[client].view.get(id).unwrap().is_dead());
    }

    /// Sends a request, and lets some time pass.
    pub fn send_and_tick(&mut self, client: ClientId, request: Request, ticks: u32) {
        self[client].send(request);
        self.ticks(ticks);
    }
}
