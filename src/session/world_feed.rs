//! Sends a client the parts of the world's content that it has asked for: the catalog, and the terrain round its player.

use glam::{IVec2, Vec3Swizzles};

use crate::content::World;
use crate::model::{MapId, Place};
use crate::nav::Terrain;
use crate::protocol::native::catalog_part_count;
use crate::protocol::{LoginRequest, Reply, TerrainChange};

/// The most tiles on each side of the player's own that a client is sent, however far it sees.
const MAX_RADIUS_TILES: i32 = 3;
/// The most tiles sent in one tick: the player's own and those round it.
const TILES_PER_TICK: usize = 9;

pub struct WorldFeed {
    /// The content version that the rest is about.
    content_version: u32,
    /// The number of the next part of the catalog; `None` if the client wants no catalog.
    next_catalog_part: Option<u32>,
    terrain: Option<TerrainFeed>,
}

#[derive(Default)]
struct TerrainFeed {
    /// The map of `tiles`; `None` if the client has to drop what it holds.
    map: Option<MapId>,
    tiles: Vec<IVec2>,
    /// The player's tile, once the client holds all the tiles round it.
    complete_at: Option<IVec2>,
}

impl WorldFeed {
    /// `None` if the client wants neither the catalog nor the terrain.
    pub fn new(login: &LoginRequest, world: &World) -> Option<Self> {
        (login.wants_catalog || login.wants_terrain).then(|| Self {
            content_version: world.content_version,
            next_catalog_part: login.wants_catalog.then_some(0),
            terrain: login.wants_terrain.then(TerrainFeed::default),
        })
    }

    /// Calls `send` with this tick's share of what the client lacks. A reload starts both again.
    pub fn update(&mut self, place: Place, world: &World, mut send: impl FnMut(Reply<'_>)) {
        if self.content_version != world.content_version {
            self.content_version = world.content_version;
            self.next_catalog_part = self.next_catalog_part.and(Some(0));
            self.terrain = self.terrain.as_ref().map(|_| TerrainFeed::default());
        }
        if let Some(change) = self.terrain.as_mut().and_then(|terrain| terrain.update(place, world)) {
            send(Reply::Terrain(&change));
        }
        if let Some(part) = self.next_catalog_part.filter(|part| *part < catalog_part_count(world)) {
            send(Reply::CatalogPart(part));
            self.next_catalog_part = Some(part + 1);
        }
    }
}

impl TerrainFeed {
    fn update(&mut self, place: Place, world: &World) -> Option<TerrainChange> {
        let map = place.space.map;
        let is_reset = self.map != Some(map);
        if is_reset {
            *self = Self { map: Some(map), ..Self::default() };
        }
        let terrain = &world.maps[map].terrain;
        let centre = (place.position.xz() / terrain.tile_m()).floor().as_ivec2();
        if self.complete_at == Some(centre) {
            return None;
        }
        let radius =
            ((world.settings.view_radius_m / terrain.tile_m()).ceil() as i32).clamp(1, MAX_RADIUS_TILES);
        // One more ring is kept than is sent, so that walking along the edge of a tile costs nothing.
        let is_far = |tile: &mut IVec2| (*tile - centre).abs().max_element() > radius + 1;
        let removed: Vec<_> = self.tiles.extract_if(.., is_far).collect();
        let mut added: Vec<_> =
            tiles_round(centre, radius, terrain).filter(|tile| !self.tiles.contains(tile)).collect();
        self.complete_at = (added.len() <= TILES_PER_TICK).then_some(centre);
        added.sort_by_key(|tile| tile.distance_squared(centre));
        added.truncate(TILES_PER_TICK);
        self.tiles.extend(&added);
        (is_reset || !removed.is_empty() || !added.is_empty()).then_some(TerrainChange {
            map,
            is_reset,
            removed,
            added,
        })
    }
}

/// The terrain's tiles within `radius` tiles of `centre`, along both axes.
fn tiles_round(centre: IVec2, radius: i32, terrain: &Terrain) -> impl Iterator<Item = IVec2> {
    let bounds = terrain.bounds();
    let first = (bounds.min / terrain.tile_m()).floor().as_ivec2().max(centre - radius);
    let end = (bounds.max / terrain.tile_m()).ceil().as_ivec2().min(centre + radius + 1);
    (first.y..end.y).flat_map(move |row| (first.x..end.x).map(move |column| IVec2::new(column, row)))
}
