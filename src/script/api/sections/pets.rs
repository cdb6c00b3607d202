//! Pets.

use crate::model::{Entity, EntityId, PlayerEffect};
use crate::script::api::checks::check_id;
use crate::script::api::declaration::{Field, Method, Receiver, Section};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};

pub fn section() -> Section {
    Section {
        title: "Pets",
        introduction: "A pet is an NPC, and runs its template's hooks. [Combat](combat.md#pets) says how it \
            behaves.",
        fields: fields(),
        methods: methods(),
        ..Section::default()
    }
}

fn fields() -> Vec<Field> {
    vec![
        Field {
            name: "pet",
            luau_type: "Entity?",
            description: "A player's pet.",
            implementation: Binding::field(pet),
        },
        Field {
            name: "owner",
            luau_type: "Entity?",
            description: "A pet's owner.",
            implementation: Binding::field(owner),
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "summon",
            signature: "(npc: string) -> ()",
            receiver: Receiver::Player,
            description: "Gives the player an NPC as its pet, in place of any that it has.",
            implementation: Binding::method(summon),
        },
        Method {
            name: "dismiss",
            signature: "() -> ()",
            receiver: Receiver::Player,
            description: "Sends the player's pet away.",
            implementation: Binding::method(dismiss),
        },
    ]
}

fn pet(context: &HookContext, entity: &Entity) -> ApiResult<Option<handle::Entity>> {
    Ok(entity.is_player().then(|| entity.id.pet()).and_then(|id| context.handle_in_sight(id)))
}

fn owner(context: &HookContext, entity: &Entity) -> ApiResult<Option<handle::Entity>> {
    Ok(entity.vitals.pet_owner.and_then(|owner| context.handle_in_sight(owner.entity)))
}

fn summon(context: &mut HookContext, id: EntityId, npc: String) -> ApiResult<()> {
    context.require_player(id, "summon")?;
    let templates = context.host.world().npc_templates;
    check_id("NPC", &npc, templates.get(&npc), templates.keys())?;
    context.request_effect(Some(id), PlayerEffect::SetPet(Some(npc.into())))
}

fn dismiss(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<()> {
    context.require_player(id, "dismiss")?;
    context.request_effect(Some(id), PlayerEffect::SetPet(None))
}
