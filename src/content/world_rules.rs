//! Applies the formulas of [`crate::rules`] to a world's data. Each method only delegates.

use glam::Vec3;

use super::world::World;
use crate::model::{
    Ability, ActiveEffect, Archetype, Build, CharacterId, Inventory, Move, NpcTemplate, StackId, StartPoint,
    WorldRules, ZoneId,
};
use crate::rules::{Bag, BuildRules, choose_start_point, plan_gift};

impl World {
    pub fn player_build(&self, class: &Archetype, inventory: &Inventory, effects: &[ActiveEffect]) -> Build {
        self.build_rules().player_build(class, &self.class_of(&class.id).growth, inventory, effects)
    }

    pub fn npc_build(&self, template: &NpcTemplate, effects: &[ActiveEffect]) -> Build {
        self.build_rules().npc_build(template, effects)
    }

    pub fn range_m(&self, build: &Build, ability: &Ability) -> f32 {
        self.combat.range_m(build, ability)
    }

    pub fn level_of(&self, class: &str, experience: u64) -> u32 {
        self.combat.level(self.class_of(class).archetype.level, experience)
    }

    /// See [`Bag::new`].
    pub fn bag(&self, inventory: &Inventory, overflow: usize) -> Bag<'_> {
        Bag::new(&self.item_catalog, &self.item_rules, inventory, overflow)
    }

    /// See [`plan_gift`].
    pub fn gift(
        &self,
        character: CharacterId,
        inventory: &Inventory,
        item: &str,
        count: u32,
        new_id: impl Fn() -> StackId,
    ) -> Result<Vec<Move>, String> {
        plan_gift(&self.item_catalog, &self.item_rules, character, inventory, item, count, new_id)
    }

    fn build_rules(&self) -> BuildRules<'_> {
        BuildRules { combat: &self.combat, item_rules: &self.item_rules, item_catalog: &self.item_catalog }
    }
}

impl WorldRules for World {
    fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId> {
        World::locate(self, map, position)
    }

    fn choose_start_point<'a>(
        &self,
        start_points: &'a [StartPoint],
        population: &dyn Fn(ZoneId) -> u32,
    ) -> Option<&'a StartPoint> {
        choose_start_point(start_points, population)
    }
}
