//! The names, classes and properties by which a map says that something is a wall.

use super::properties::{Properties, split_words};

const COLLISION_WORDS: [&str; 8] =
    ["collision", "collisions", "collide", "collides", "collider", "colliders", "collidable", "collidables"];
const WALL_WORDS: [&str; 12] = [
    "wall",
    "walls",
    "solid",
    "solids",
    "blocked",
    "blocking",
    "blocker",
    "blockers",
    "obstacle",
    "obstacles",
    "impassable",
    "unwalkable",
];
const WALKABLE_WORDS: [&str; 2] = ["walkable", "passable"];
/// Words that add nothing to a layer's name.
const FILLER_WORDS: [&str; 7] = ["layer", "tile", "tiles", "object", "objects", "shapes", "map"];
const NEGATIONS: [&str; 4] = ["no", "non", "not", "without"];
/// Words that suggest that a layer only goes with the walls, as in `Above walls`.
const POSITION_WORDS: [&str; 8] =
    ["above", "over", "on", "behind", "below", "under", "beneath", "background"];

/// What a layer's name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerNameHint {
    Walls,
    /// The name mentions walls, but the layer may hold something else.
    Unclear,
    Other,
}

impl LayerNameHint {
    pub fn of(name: &str) -> Self {
        let words = split_words(&name.replace(char::is_numeric, " "));
        let words: Vec<_> =
            words.iter().map(String::as_str).filter(|word| !FILLER_WORDS.contains(word)).collect();
        let has_any = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let says_collision = words.iter().any(|word| means_collision(word));
        let ends_with_wall = words.last().is_some_and(|word| WALL_WORDS.contains(word));
        if has_any(&NEGATIONS) {
            Self::Other
        } else if (says_collision || ends_with_wall) && !has_any(&POSITION_WORDS) {
            Self::Walls
        } else if says_collision || has_any(&WALL_WORDS) || words.iter().any(|word| typo_distance(word) <= 2)
        {
            Self::Unclear
        } else {
            Self::Other
        }
    }
}

fn means_collision(word: &str) -> bool {
    let is_part = word.contains("collision") && !word.starts_with("no");
    COLLISION_WORDS.contains(&word) || is_part || typo_distance(word) <= 1
}

/// The edit distance from a word to `collision` or `collisions`.
fn typo_distance(word: &str) -> usize {
    if word.len() > 16 {
        return usize::MAX;
    }
    strsim::osa_distance(word, "collision").min(strsim::osa_distance(word, "collisions"))
}

/// Whether a class or a property says that something is a wall. `None` if neither mentions walls.
pub fn wall_flag(class: &str, properties: &Properties) -> Option<bool> {
    let is_wall_word = |word: &str| COLLISION_WORDS.contains(&word) || WALL_WORDS.contains(&word);
    let mut wall_flag = is_wall_word(&class.trim().to_lowercase()).then_some(true);
    for (name, value) in properties.iter() {
        let name = name.strip_prefix("is_").unwrap_or(name);
        let is_true = match value.to_lowercase().as_str() {
            "true" | "yes" | "1" => true,
            "false" | "no" | "0" => false,
            _ => continue,
        };
        if is_wall_word(name) {
            wall_flag = wall_flag.max(Some(is_true));
        } else if WALKABLE_WORDS.contains(&name) {
            wall_flag = wall_flag.max(Some(!is_true));
        }
    }
    wall_flag
}
