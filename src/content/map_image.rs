//! Draws a world's maps from above, side by side.

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::Content;
use super::map::Map;
use crate::model::{MapId, Rect};

/// The side of the square that all the maps share.
const IMAGE_SIDE_PX: usize = 1600;
const GAP_PX: usize = 4;

type Colour = [u8; 3];
const BACKGROUND: Colour = [24, 26, 30];
const WALL: Colour = [70, 74, 82];
const GROUND: Colour = [196, 206, 170];
const ZONE_BORDER: Colour = [200, 150, 20];
const SPAWN: Colour = [220, 40, 40];
const WARP: Colour = [150, 50, 220];
const BROKEN_WARP: Colour = [240, 130, 200];
const SAFE_AREA: Colour = [30, 150, 70];
const TRIGGER_AREA: Colour = [0, 160, 170];
const START_AREA: Colour = [30, 90, 240];

/// One map's part of the picture.
struct MapPanel<'a> {
    pixels: &'a mut [Colour],
    width: usize,
    corner: IVec2,
    size: IVec2,
    bounds: Rect,
    px_per_m: f32,
}

impl Content {
    /// A PNG of the terrain, zones, spawns, warps and areas of each map, in the order of `world.toml`.
    pub fn draw(&self) -> Vec<u8> {
        let count = self.world.maps.active().count();
        let columns = (count as f32).sqrt().ceil() as usize;
        let side = IMAGE_SIDE_PX / columns;
        let width = columns * side;
        let height = count.div_ceil(columns) * side;
        let mut pixels = vec![BACKGROUND; width * height];
        for (index, (id, map)) in self.world.maps.active().enumerate() {
            let bounds = map.terrain.bounds();
            let px_per_m = (side - 2 * GAP_PX) as f32 / (bounds.max - bounds.min).max_element();
            let corner =
                IVec2::from([index % columns, index / columns].map(|at| (at * side + GAP_PX) as i32));
            let size = ((bounds.max - bounds.min) * px_per_m).as_ivec2().max(IVec2::ONE);
            self.draw_map(
                id,
                map,
                &mut MapPanel { pixels: &mut pixels, width, corner, size, bounds, px_per_m },
            );
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut png| png.write_image_data(pixels.as_flattened()));
        written.map(|()| bytes).expect("the size is right, and a vector takes any bytes")
    }

    fn draw_map(&self, id: MapId, map: &Map, panel: &mut MapPanel<'_>) {
        let size = panel.size;
        for at in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            let highest_ground =
                map.terrain.highest_ground(panel.bounds.min + (at.as_vec2() + 0.5) / panel.px_per_m);
            // Heights show as bands of 20 m.
            let shade = |y: f32| GROUND.map(|level| level - (y.rem_euclid(20.0) * 2.0) as u8);
            panel.set_pixel(at, highest_ground.map_or(WALL, |highest_ground| shade(highest_ground.y)));
        }
        let world = &self.world;
        for zone in world.zones.all().iter().filter(|zone| zone.space.map == id) {
            panel.draw_outline(world.zones.area(*zone), 1, ZONE_BORDER);
        }
        for area in &map.safe_areas {
            panel.draw_outline(*area, 2, SAFE_AREA);
        }
        for trigger in &map.trigger_areas {
            panel.draw_outline(trigger.area, 2, TRIGGER_AREA);
        }
        for area in &map.broken_warps {
            panel.draw_outline(*area, 3, BROKEN_WARP);
        }
        for warp in &map.warps {
            panel.draw_outline(warp.area, 3, WARP);
        }
        for start_area in world.start_areas.0.iter().filter(|start_area| start_area.map == id) {
            panel.draw_outline(start_area.area, 4, START_AREA);
        }
        for (spawn, at) in self.spawns().filter(|(spawn, _)| spawn.map == map.id) {
            let point = Rect::between(at.xz(), at.xz());
            panel.draw_outline(point.grown(spawn.spread_m), 1, SPAWN);
            panel.draw_outline(point, 4, SPAWN);
        }
    }
}

impl MapPanel<'_> {
    fn set_pixel(&mut self, at: IVec2, colour: Colour) {
        if at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all() {
            let at = (self.corner + at).as_usizevec2();
            self.pixels[at.y * self.width + at.x] = colour;
        }
    }

    /// Outlines an area, outwards from its edge.
    fn draw_outline(&mut self, area: Rect, thickness_px: i32, colour: Colour) {
        let pixel = |point: Vec2| {
            ((point - self.bounds.min) * self.px_per_m).as_ivec2().clamp(IVec2::splat(-9), self.size + 9)
        };
        let min = pixel(area.min);
        let max = pixel(area.max);
        for (min, max) in (0..thickness_px).map(|ring| (min - ring, max + ring)) {
            let across = (min.x..=max.x).flat_map(|x| [IVec2::new(x, min.y), IVec2::new(x, max.y)]);
            let down = (min.y..=max.y).flat_map(|y| [IVec2::new(min.x, y), IVec2::new(max.x, y)]);
            for at in across.chain(down) {
                self.set_pixel(at, colour);
            }
        }
    }
}
