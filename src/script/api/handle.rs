//! The handle through which scripts reach an entity, and the binding of Rust functions to its fields and methods.

use mlua::{
    Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods,
    UserDataRef, UserDataRegistry,
};

use crate::model::{self, EntityId};
use crate::script::hook_context::{ApiResult, HookContext};

/// A script's handle to a player or an NPC. Luau's errors show this type's name, so it matches the Luau type's.
#[derive(Clone, Copy)]
pub struct Entity(pub EntityId);

impl UserData for Entity {
    fn register(registry: &mut UserDataRegistry<Self>) {
        registry.add_meta_method(MetaMethod::Eq, |_, this, other: UserDataRef<Self>| Ok(this.0 == other.0));
        registry.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            with_context(lua, |context| Ok(context.entity(this.0)?.info.name.to_string()))
        });
        for field in super::fields() {
            (field.implementation.0)(registry, field.name);
        }
        for method in super::methods() {
            (method.implementation.0)(registry, method.name);
        }
    }
}

/// The implementation of a field or a method, ready to be registered with a VM.
pub struct Binding(Box<Register>);

type Register = dyn Fn(&mut UserDataRegistry<Entity>, &'static str) + Send + Sync;

impl Binding {
    /// A field that fails once its entity is out of sight.
    pub fn field<R: IntoLua>(
        read: impl Fn(&HookContext, &model::Entity) -> ApiResult<R> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |registry, name| {
            registry.add_field_method_get(name, move |lua, this| {
                with_context(lua, |context| read(context, context.entity(this.0)?))
            });
        }))
    }

    /// The field that gives the entity's id, in sight or not.
    pub fn id() -> Self {
        Self(Box::new(|registry, name| registry.add_field_method_get(name, |_, Entity(id)| Ok(id.0))))
    }

    /// A method. `call` must run no script, because the context is borrowed meanwhile, so it must read tables raw.
    pub fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        call: impl Fn(&mut HookContext, EntityId, A) -> ApiResult<R> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |registry, name| {
            registry.add_method(name, move |lua, this, arguments| {
                with_context(lua, |context| call(context, this.0, arguments))
            });
        }))
    }
}

fn with_context<R>(lua: &Lua, call: impl FnOnce(&mut HookContext) -> ApiResult<R>) -> mlua::Result<R> {
    call(&mut lua.app_data_mut().expect("an entity is given only to a hook")).map_err(Error::runtime)
}
