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

pub struct ContentStreamer {
    /// The content version with which the streams began.
    content_version: u32,
    /// The number of the next part of the catalog; `None` if the client wants no catalog.
    next_catalog_part: Option<u32>,
    terrain: Option<TerrainStream>,
}

#[derive(Default)]
struct TerrainStream {
    /// The map of `tiles`; `None` if the client has to drop what it holds.
    map: Option<MapId>,
    tiles: Vec<IVec2>,
    /// The player's tile, once the client holds all the tiles round it.
    fully_sent_centre: Option<IVec2>,
}

impl ContentStreamer {
    /// `None` if the client wants neither the catalog nor the terrain.
    pub fn new(login: &LoginRequest, world: &World) -> Option<Self> {
        (login.wants_catalog || login.wants_terrain).then(|| Self {
            content_version: world.content_version,
            next_catalog_part: login.wants_catalog.then_some(0),
            terrain: login.wants_terrain.then(TerrainStream::default),
        })
    }

    /// Whether the world has been reloaded since the client was sent what it holds.
    pub fn is_outdated(&self, world: &World) -> bool {
        self.content_version != world.content_version
    }

    /// Begins to send everything again.
    pub fn restart(&mut self, world: &World) {
        self.content_version = world.content_version;
        if let Some(part) = &mut self.next_catalog_part {
            *part = 0;
        }
        if let Some(terrain) = &mut self.terrain {
            *terrain = TerrainStream::default();
        }
    }

    /// Calls `send` with this tick's share of what the client lacks.
    pub fn update(&mut self, place: Place, world: &World, mut send: impl FnMut(Reply<'_>)) {
        if let Some(change) = self.terrain.as_mut().and_then(|terrain| terrain.update(place, world)) {
            send(Reply::Terrain(&change));
        }
        if let Some(part) = self.next_catalog_part.filter(|part| *part < catalog_part_count(world)) {
            send(Reply::CatalogPart(part));
            self.next_catalog_part = Some(part + 1);
        }
    }
}

impl TerrainStream {
    fn update(&mut self, place: Place, world: &World) -> Option<TerrainChange> {
        let map = place.space.map;
        let is_reset = self.map != Some(map);
        if is_reset {
            *self = Self { map: Some(map), ..Self::default() };
        }
        let terrain = &world.maps[map].terrain;
        let centre = (place.position.xz() / terrain.tile_m()).floor().as_ivec2();
        if self.fully_sent_centre == Some(centre) {
            return None;
        }
        let radius =
            ((world.settings.view_radius_m / terrain.tile_m()).ceil() as i32).clamp(1, MAX_RADIUS_TILES);
        // One more ring is kept than is sent, so that walking along the edge of a tile costs nothing.
        let is_far = |tile: &mut IVec2| (*tile - centre).abs().max_element() > radius + 1;
        let removed: Vec<_> = self.tiles.extract_if(.., is_far).collect();
        let mut added: Vec<_> =
            tiles_around(centre, radius, terrain).filter(|tile| !self.tiles.contains(tile)).collect();
        self.fully_sent_centre = (added.len() <= TILES_PER_TICK).then_some(centre);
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
fn tiles_around(centre: IVec2, radius: i32, terrain: &Terrain) -> impl Iterator<Item = IVec2> {
    let bounds = terrain.bounds();
    let first = (bounds.min / terrain.tile_m()).floor().as_ivec2().max(centre - radius);
    let end = (bounds.max / terrain.tile_m()).ceil().as_ivec2().min(centre + radius + 1);
    (first.y..end.y).flat_map(move |row| (first.x..end.x).map(move |column| IVec2::new(column, row)))
}
