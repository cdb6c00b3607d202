//! The hooks that replace the formulas of combat.

use crate::model::Hook;
use crate::script::api::declaration::{HookDeclaration, HookMode, KeyKind, Returns, Section};

pub fn section() -> Section {
    Section {
        title: "Formulas",
        introduction: "Each formula's last argument is what the server's own formula gave. Return a value to \
            replace it, or nothing to keep it. A formula that fails leaves it as it was.",
        types: vec![
            ("Attack", "{ ability: string, power: number, is_magical: boolean, is_critical: boolean }"),
            ("Drop", "{ item: string, count: number, data: any? }"),
        ],
        hooks: hooks(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "hit_formula",
            hook: Hook::HitFormula,
            key: KeyKind::None,
            signature: "(target: Entity, attacker: Entity?, attack: Attack, hits: boolean) -> ...boolean",
            mode: HookMode::ReadOnly,
            returns: Returns::Boolean,
            description: "Decides whether an ability that deals damage hits or misses.",
        },
        HookDeclaration {
            name: "damage_formula",
            hook: Hook::DamageFormula,
            key: KeyKind::None,
            signature: "(target: Entity, attacker: Entity?, attack: Attack, amount: number) -> ...number",
            mode: HookMode::ReadOnly,
            returns: Returns::Number,
            description: "Gives the damage of an ability that has hit. A block, and then the target's damage hook, \
                apply to the result.",
        },
        HookDeclaration {
            name: "experience_formula",
            hook: Hook::ExperienceFormula,
            key: KeyKind::Npc,
            signature: "(npc: Entity, player: Entity?, amount: number) -> ...number",
            mode: HookMode::ReadOnly,
            returns: Returns::Number,
            description: "Gives the experience that one player earns by the NPC's death. `player` is nil if it is \
                out of sight.",
        },
        HookDeclaration {
            name: "loot_formula",
            hook: Hook::LootFormula,
            key: KeyKind::Npc,
            signature: "(npc: Entity, killer: Entity?, drops: { Drop }) -> ...{ Drop }",
            mode: HookMode::ReadOnly,
            returns: Returns::Drops,
            description: "Gives the piles that the NPC leaves, up to 32. It runs only if a player or a pet has \
                wounded the NPC.",
        },
    ]
}
