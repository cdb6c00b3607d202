//! What the rules ask about places: whether two are near, whether one can see another, and where the ground is.
//!
//! No other part of a zone reads the terrain, so all rules agree on the answers. To list the entities round a
//! place, see `Ghosts::near`.

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::content::{Maps, World};
use crate::model::{Place, Rect, Space};
use crate::nav::{Budget, NoPath, ObstructedTerrain, Path, Terrain, Walk};

#[derive(Clone, Copy)]
pub struct SpatialQuery<'a> {
    maps: &'a Maps,
    /// The ground that objects block, and the space that it is in.
    obstacles: Option<(Space, &'a [Rect])>,
}

impl<'a> SpatialQuery<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { maps: &world.maps, obstacles: None }
    }

    /// The same query, with doors and other obstacles laid over the terrain of one space.
    pub fn with_obstacles(self, space: Space, obstacles: &'a [Rect]) -> Self {
        Self { obstacles: Some((space, obstacles)), ..self }
    }

    /// Whether two places are within `range_m` of each other, for a rule such as an ability's range. Height is
    /// ignored.
    pub fn is_near(self, from: Place, to: Place, range_m: f32) -> bool {
        from.is_near(to, range_m)
    }

    /// Whether `from` has a line of sight to `to`. The test is a straight walk, so whatever can be hit can hit
    /// back.
    pub fn can_see(self, from: Place, to: Place) -> bool {
        if from.space != to.space || self.is_behind_obstacle(from, to) {
            return false;
        }
        let walk = self.terrain(from.space).walk(from.position, to.position.xz());
        !walk.blocked && self.ground_at(to).is_some_and(|end| end.y == walk.end.y)
    }

    /// Whether an obstacle hides `to` from `from`, whatever the terrain does.
    pub fn is_behind_obstacle(self, from: Place, to: Place) -> bool {
        self.obstructed(from.space).is_hidden(from.position.xz(), to.position.xz())
    }

    /// Whether an obstacle stops a straight walk, whatever the terrain does.
    pub fn is_obstructed(self, from: Place, to: Vec2) -> bool {
        self.obstructed(from.space).is_obstructed(from.position.xz(), to)
    }

    /// The point of the nearest layer of ground that is straight above or below `place`.
    pub fn ground_at(self, place: Place) -> Option<Vec3> {
        self.terrain(place.space).ground(place.position)
    }

    /// The ground at `place` or, failing that, the closest within `radius_m`.
    pub fn ground_near(self, place: Place, radius_m: f32) -> Option<Vec3> {
        self.terrain(place.space).ground_near(place.position, radius_m)
    }

    /// The highest layer of ground at a point.
    pub fn highest_ground(self, space: Space, point: Vec2) -> Option<Vec3> {
        self.terrain(space).highest_ground(point)
    }

    /// A random point on the highest ground of `area`, if a few tries find one.
    pub fn random_ground(self, space: Space, area: Rect, rng: &mut Rng) -> Option<Vec3> {
        self.terrain(space).random_ground(area, rng)
    }

    /// Walks straight from `from` towards `to`, until something is in the way.
    pub fn walk(self, from: Place, to: Vec2) -> Walk {
        self.obstructed(from.space).walk(from.position, to)
    }

    /// The ground at `offset` from `from`, or short of whatever is in the way.
    pub fn step(self, from: Place, offset: Vec2) -> Place {
        from.with_position(self.walk(from, from.position.xz() + offset).end)
    }

    /// A shortest path, with its length.
    pub fn path(self, from: Place, to: Vec3, budget: &mut Budget) -> Result<Path, NoPath> {
        self.obstructed(from.space).path(from.position, to, budget)
    }

    /// The waypoints after `from`. A straight way spends no budget.
    pub fn route(self, from: Place, to: Vec3, budget: &mut Budget) -> Result<Vec<Vec3>, NoPath> {
        self.obstructed(from.space).route(from.position, to, budget)
    }

    fn obstructed(self, space: Space) -> ObstructedTerrain<'a> {
        let obstacles = self.obstacles.filter(|(their_space, _)| *their_space == space);
        ObstructedTerrain { terrain: self.terrain(space), obstacles: obstacles.map_or(&[], |(_, all)| all) }
    }

    fn terrain(self, space: Space) -> &'a Terrain {
        &self.maps[space].terrain
    }
}
