//! What any client needs to draw a world.

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use glam::{IVec2, Vec2};
use serde_json::json;

use super::Site;

const TILE_CELLS: i32 = 32;
const BLOCKED: i16 = i16::MIN;

pub async fn world(State(Site { world, .. }): State<Site>) -> Response {
    let classes: Vec<_> = world
        .start_classes()
        .map(|class| json!({ "id": class.id, "name": class.name, "appearance": world.choices(&class.id) }))
        .collect();
    let files = world.web.iter().flat_map(|web| web.join("sprites").read_dir()).flatten().flatten();
    let sprites: Vec<_> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    public(
        "application/json",
        json!({ "name": world.name, "guests": world.accounts.guests, "classes": classes, "sprites": sprites }).to_string().into(),
    )
}

/// The height of each cell's highest ground in decimetres, row by row, and then the letter of each.
pub async fn terrain(
    State(Site { world, .. }): State<Site>,
    Path((map, column, row)): Path<(String, i16, i16)>,
) -> Response {
    let Some(terrain) = world.map_named(&map).map(|map| &world.map(map).terrain) else {
        return (StatusCode::NOT_FOUND, "the world has no such map\n").into_response();
    };
    let (mut heights, mut letters) = (Vec::new(), Vec::new());
    for index in 0..TILE_CELLS * TILE_CELLS {
        let cell = IVec2::new(column.into(), row.into()) * TILE_CELLS
            + IVec2::new(index % TILE_CELLS, index / TILE_CELLS);
        let summit = terrain.summit((cell.as_vec2() + Vec2::splat(0.5)) * terrain.cell_m());
        heights.extend(
            summit.map_or(BLOCKED, |it| ((it.y * 10.0).round() as i16).max(BLOCKED + 1)).to_le_bytes(),
        );
        letters.push(terrain.letter(cell).unwrap_or(if summit.is_some() { b'G' } else { b'O' }));
    }
    public("application/octet-stream", [heights, letters].concat())
}

/// Anyone who can reach the port can read it, so a page of any origin may too.
fn public(kind: &'static str, body: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, kind), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], body).into_response()
}
