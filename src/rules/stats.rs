//! How a level, gear and effects add up to the numbers that an entity fights with.

use std::collections::BTreeSet;
use std::iter;
use std::sync::Arc;

use super::abilities::AbilityCatalog;
use super::combat::CombatRules;
use super::items::{Item, ItemCatalog, ItemRules};
use crate::model::{
    Ability, ActiveEffect, Archetype, DerivedStats, Inventory, NpcTemplate, Progression, Values,
};

pub const DEFAULT_SWINGS_PER_MIN: f32 = 40.0;
pub const DEFAULT_RANGE_M: f32 = 1.0;

/// The parts of a world's rules that a [`DerivedStats`] is computed from.
pub struct StatRules<'a> {
    pub combat: &'a CombatRules,
    pub item_rules: &'a ItemRules,
    pub item_catalog: &'a ItemCatalog,
    pub abilities: &'a AbilityCatalog,
}

impl StatRules<'_> {
    /// Computes a player's stats. `growth` is what each level adds to the stats of its class.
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
        let in_slot = |slot: &String| {
            let stack = inventory.worn(slot)?;
            let item =
                self.item_catalog.items.get(&stack.item).filter(|it| it.slot.as_deref() == Some(slot))?;
            Some((item, stack.data.built_in_fields().stats))
        };
        let (worn, stack_stats): (Vec<_>, Vec<_>) = self.item_rules.slots.iter().filter_map(in_slot).unzip();
        let own_bonuses = growth.chain(stack_stats.iter().flatten().map(|(name, amount)| (name, *amount)));
        let Progression { base_stats, abilities: learned, .. } = &*inventory.progression;
        let is_unlocked = |id: &&Arc<str>| self.abilities.0.get(*id).is_some_and(|it| level >= it.level);
        let abilities = self.ability_ids(class.abilities.iter().filter(is_unlocked).chain(learned), &worn);
        DerivedStats { level, abilities, ..self.derive(class, base_stats, own_bonuses, &worn, effects) }
    }

    /// Computes an NPC's stats. Its template's weapon counts as worn.
    pub fn npc_stats(&self, template: &NpcTemplate, effects: &[ActiveEffect]) -> DerivedStats {
        let weapon = template.weapon.as_deref().and_then(|id| self.item_catalog.items.get(id));
        let archetype = &template.archetype;
        DerivedStats {
            abilities: self.ability_ids(archetype.abilities.iter(), weapon.as_slice()),
            ..self.derive(archetype, &Values::new(), iter::empty(), weapon.as_slice(), effects)
        }
    }

    /// Lists an entity's own abilities and then its gear's, once each. An ability that the world has lost is left out.
    fn ability_ids<'a>(&self, own: impl Iterator<Item = &'a Arc<str>>, worn: &[&'a Item]) -> Vec<Arc<str>> {
        let mut seen = BTreeSet::new();
        let all = own.chain(worn.iter().flat_map(|item| &item.abilities));
        all.filter(|id| self.abilities.get(id).is_some() && seen.insert(*id)).cloned().collect()
    }

    fn derive<'a>(
        &self,
        base: &Archetype,
        base_stats: &Values<f32>,
        own_bonuses: impl Iterator<Item = (&'a String, f32)>,
        worn: &[&'a Item],
        effects: &'a [ActiveEffect],
    ) -> DerivedStats {
        let names = &self.combat.names;
        let mut stats = base.stats.clone();
        let mut resources = base.resources.clone();
        for (name, value) in base_stats {
            match resources.get_mut(name) {
                Some(max) => *max = (*value as u32).max(1),
                None => _ = stats.insert(name.clone(), *value),
            }
        }
        let mut bonuses = Values::<f32>::new();
        let of_gear = worn.iter().flat_map(|item| &item.stats).map(|(name, amount)| (name, *amount));
        for (name, amount) in own_bonuses.chain(of_gear).chain(effects.iter().flat_map(ActiveEffect::stats)) {
            let sums = if base.resources.contains_key(name) { &mut bonuses } else { &mut stats };
            let start = match name {
                name if *name == names.attack_speed || *name == names.cast_speed => DEFAULT_SWINGS_PER_MIN,
                name if *name == names.attack_range_m => DEFAULT_RANGE_M,
                _ => 0.0,
            };
            *sums.entry(name.clone()).or_insert(start) += amount;
        }
        for (name, bonus) in bonuses {
            resources.entry(name).and_modify(|max| *max = max.saturating_add_signed(bonus as i32).max(1));
        }

        let mut gear = base.gear.clone();
        gear.extend(worn.iter().filter_map(|item| Some((item.slot.as_deref()?.into(), item.model))));
        let mut buttons = [0, 1, 2].map(|button| worn.iter().find_map(|item| item.buttons[button].clone()));
        buttons[0].get_or_insert_with(|| Arc::new(Ability::bare_hands()));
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
            buttons,
            abilities: Vec::new(),
        }
    }
}
