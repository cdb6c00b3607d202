//! How a level, gear and effects add up to the numbers that an entity fights with.

use std::sync::Arc;

use super::combat::CombatRules;
use super::items::{Item, ItemCatalog, ItemRules};
use crate::model::{Ability, ActiveEffect, Archetype, DerivedStats, Inventory, NpcTemplate, Values};

pub const DEFAULT_SWINGS_PER_MIN: f32 = 40.0;
pub const DEFAULT_RANGE_M: f32 = 1.0;

/// The parts of a world's rules that a [`DerivedStats`] is computed from.
pub struct StatRules<'a> {
    pub combat: &'a CombatRules,
    pub item_rules: &'a ItemRules,
    pub item_catalog: &'a ItemCatalog,
}

impl StatRules<'_> {
    /// Computes a player's build. `growth` is what each level adds to the stats of its class.
    pub fn player_stats(
        &self,
        class: &Archetype,
        growth: &Values<f32>,
        inventory: &Inventory,
        effects: &[ActiveEffect],
    ) -> DerivedStats {
        let level = self.combat.level(class.level, inventory.experience);
        let gained = (level - class.level) as f32;
        let growth = growth.iter().map(|(name, each)| (name, each * gained));
        // An item whose template has gone, or has since changed its slot, does nothing.
        let worn = self.item_rules.slots.iter().filter_map(|slot| {
            self.item_catalog
                .items
                .get(&inventory.worn(slot)?.item)
                .filter(|it| it.slot.as_deref() == Some(slot))
        });
        DerivedStats { level, ..self.derive(class, growth, &worn.collect::<Vec<_>>(), effects) }
    }

    /// Computes an NPC's build. Its template's weapon counts as worn.
    pub fn npc_stats(&self, template: &NpcTemplate, effects: &[ActiveEffect]) -> DerivedStats {
        let weapon = template.weapon.as_deref().and_then(|id| self.item_catalog.items.get(id));
        self.derive(&template.archetype, [].into_iter(), weapon.as_slice(), effects)
    }

    fn derive<'a>(
        &self,
        base: &Archetype,
        growth: impl Iterator<Item = (&'a String, f32)>,
        worn: &[&'a Item],
        effects: &'a [ActiveEffect],
    ) -> DerivedStats {
        let names = &self.combat.names;
        let mut stats = base.stats.clone();
        let mut bonuses = Values::<f32>::new();
        let added =
            worn.iter().flat_map(|item| &item.stats).chain(effects.iter().flat_map(|it| &it.effect.stats));
        for (name, amount) in growth.chain(added.map(|(name, amount)| (name, *amount))) {
            let sums = if base.resources.contains_key(name) { &mut bonuses } else { &mut stats };
            let start = match name {
                name if *name == names.attack_speed || *name == names.cast_speed => DEFAULT_SWINGS_PER_MIN,
                name if *name == names.attack_range_m => DEFAULT_RANGE_M,
                _ => 0.0,
            };
            *sums.entry(name.clone()).or_insert(start) += amount;
        }
        let mut resources = base.resources.clone();
        for (name, bonus) in bonuses {
            resources.entry(name).and_modify(|max| *max = max.saturating_add_signed(bonus as i32).max(1));
        }

        let mut gear = base.gear.clone();
        gear.extend(worn.iter().filter_map(|item| Some((item.slot.as_deref()?.into(), item.model))));
        let mut abilities =
            [0, 1, 2].map(|button| worn.iter().find_map(|item| item.abilities[button].clone()));
        abilities[0].get_or_insert_with(|| Arc::new(Ability::bare_hands()));
        DerivedStats {
            level: base.level,
            run_speed_mps: base.run_speed_mps * ActiveEffect::speed_of(effects),
            resources,
            stats,
            gear,
            worn: worn
                .iter()
                .filter_map(|item| Some((item.slot.as_deref()?.into(), item.id.clone())))
                .collect(),
            abilities,
        }
    }
}
