//! How a test's player uses abilities.

use glam::Vec2;

use super::actions::PlayerDriver;
use super::error::StepResult;
use crate::client::Request;
use crate::spelling::did_you_mean;
use crate::wire::refused::Action;

/// What a test aims an ability at.
pub enum CastTarget {
    Selected,
    /// The nearest entity with this template or name, which may be dead, or be the player itself.
    Named(String),
    Point(Vec2),
}

impl PlayerDriver<'_> {
    /// Uses an ability from where the player stands, and waits until it has landed. It ends any auto-attack. A refusal is an error.
    pub fn cast(&mut self, ability: &str, target: CastTarget) -> StepResult {
        let abilities = &self.server.sim.world.abilities.0;
        if !abilities.contains_key(ability) {
            return Err(format!(
                "no ability has the id {ability:?}{}",
                did_you_mean(ability, abilities.keys())
            )
            .into());
        }
        let request = match target {
            CastTarget::Selected => Request::cast(ability, 0),
            CastTarget::Named(wanted) => Request::cast(ability, self.find_dead_or_alive(&wanted)?),
            CastTarget::Point(point) => {
                Request::cast_at(ability, self.me()?.position().with_x(point.x).with_z(point.y))
            }
        };
        // The refusal that ends an auto-attack could not be told from the ability's.
        if self.me()?.is_attacking() {
            self.request(Request::StopAttack(true))?;
        }
        self.request(request)?;
        let id = self.me()?.id;
        self.server.until("the ability landed", |server| Ok(!server.is_using_ability(id)))?;
        self.server.settle()?;
        let mut refusals =
            self.server.players[self.id.0].answers.iter().filter_map(|answer| answer.clone().err());
        let late_refusal = refusals.find(|refused| refused.action() == Action::Attack);
        late_refusal.map_or(Ok(()), |refused| Err(self.refusal_to_error(refused)))
    }

    fn find_dead_or_alive(&self, wanted: &str) -> StepResult<i32> {
        if wanted == self.name() {
            return Ok(self.me()?.id);
        }
        let dead_players = self.nearest_first(|entity| entity.is_player && entity.name == wanted)?;
        dead_players.first().map_or_else(|| self.find(wanted), |player| Ok(player.id))
    }
}
