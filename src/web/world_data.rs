//! The routes that give any client what it needs to draw a world: its description, terrain and art.

use std::path::PathBuf;

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use glam::{IVec2, Vec2};
use serde::Deserialize;
use serde_json::json;

use super::PlayerRoutesState;
use super::hidden::is_hidden;
use crate::content::{Class, MapArt};
use crate::model::Archetype;
use crate::nav::Tile;

const OVERHANG_CELLS: i32 = 8;
const JSON_CONTENT_TYPE: &str = "application/json";
const BLOCKED_HEIGHT: i16 = i16::MIN;

#[derive(Deserialize)]
pub struct WorldQuery {
    /// The language for the names of classes.
    #[serde(default)]
    language: String,
}

pub async fn world(
    State(PlayerRoutesState { world, .. }): State<PlayerRoutesState>,
    Query(query): Query<WorldQuery>,
) -> Response {
    let world = world();
    let translations = &world.translations;
    let translator =
        translations.translator(translations.negotiate(&query.language.parse().unwrap_or_default()));
    let describe_class = |class: &Class| {
        let Archetype { id, name, .. } = &*class.archetype;
        json!({ "id": id, "name": translator.name("class", id, name), "appearance": class.appearance_choices })
    };
    let classes: Vec<_> = world.classes.starting_classes().map(describe_class).collect();
    let factions: Vec<_> = world
        .factions
        .0
        .iter()
        .map(|(id, hostile_to)| json!({ "id": id, "hostile_to": hostile_to }))
        .collect();
    let description = json!({
        "id": world.identity(),
        "name": world.name,
        "guests": world.accounts.guests,
        "classes": classes, "factions": factions, "languages": translations.0.iter().map(|locale| locale.language.to_string()).collect::<Vec<_>>(),
        "sprites": world.web_directory().map(sprites).unwrap_or_default(),
    });
    cors_response(JSON_CONTENT_TYPE, description.to_string().into())
}

/// The names of the files in `sprites/` that would be served.
fn sprites(web: PathBuf) -> Vec<String> {
    let files = web.join("sprites").read_dir().into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    names.filter(|name| !is_hidden(&web, &PathBuf::from("sprites").join(name))).collect()
}

/// The height of each cell's highest ground in decimetres, row by row, and then the letter of each.
pub async fn terrain(
    State(PlayerRoutesState { world, .. }): State<PlayerRoutesState>,
    Path((map, column, row)): Path<(String, i16, i16)>,
) -> Response {
    let world = world();
    let Some(terrain) = world.maps.find_following_renames(&map).map(|map| &world.maps[map].terrain) else {
        return (StatusCode::NOT_FOUND, "the world has no such map\n").into_response();
    };
    let mut heights = Vec::new();
    let mut letters = Vec::new();
    for cell in Tile::cells(IVec2::new(column.into(), row.into())) {
        let highest_ground = terrain.highest_ground((cell.as_vec2() + Vec2::splat(0.5)) * terrain.cell_m());
        heights.extend(
            highest_ground
                .map_or(BLOCKED_HEIGHT, |it| ((it.y * 10.0).round() as i16).max(BLOCKED_HEIGHT + 1))
                .to_le_bytes(),
        );
        letters.push(terrain.letter_to_draw(cell, highest_ground.is_some()));
    }
    cors_response("application/octet-stream", [heights, letters].concat())
}

/// How a Tiled map's images are cut up, or null.
pub async fn art(State(site): State<PlayerRoutesState>, Path(map): Path<String>) -> Response {
    cors_response(
        JSON_CONTENT_TYPE,
        with_art(&site, &map, |art| json!(art)).unwrap_or_default().to_string().into(),
    )
}

pub async fn sheet(
    State(site): State<PlayerRoutesState>,
    Path((map, index)): Path<(String, usize)>,
) -> Response {
    // The image is whatever file the map names, so a browser must not take it for a page.
    let image = with_art(&site, &map, |art| art.images.get(index).map(|image| image.to_vec())).flatten();
    image.map_or(StatusCode::NOT_FOUND.into_response(), |bytes| {
        cors_response("application/octet-stream", bytes)
    })
}

/// The tiles that may show in one square of terrain. A large tile reaches up and to the right of its cell.
pub async fn tiles(
    State(site): State<PlayerRoutesState>,
    Path((map, column, row)): Path<(String, i16, i16)>,
) -> Response {
    let first = IVec2::new(column.into(), row.into()) * Tile::CELLS;
    let layers = with_art(&site, &map, |art| {
        art.tiles(first - IVec2::new(OVERHANG_CELLS, 1), first + Tile::CELLS + IVec2::new(0, OVERHANG_CELLS))
    });
    cors_response(JSON_CONTENT_TYPE, json!(layers.unwrap_or_default()).to_string().into())
}

fn with_art<T>(site: &PlayerRoutesState, map: &str, read: impl FnOnce(&MapArt) -> T) -> Option<T> {
    let world = (site.world)();
    world.maps[world.maps.find_following_renames(map)?].art.as_ref().map(read)
}

/// A response that a page of any origin may read, since anyone who can reach the port can read it anyway.
fn cors_response(content_type: &'static str, body: Vec<u8>) -> Response {
    (
        [
            (header::CONTENT_TYPE, content_type),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (header::CACHE_CONTROL, "no-cache"),
        ],
        body,
    )
        .into_response()
}
