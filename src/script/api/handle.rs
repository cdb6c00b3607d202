//! The handles through which scripts reach entities, the world, tables, containers and instances, and the binding of Rust
//! functions to them.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{
    Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods,
    UserDataRef, UserDataRegistry,
};

use super::declaration::{Function, Section};
use crate::model::{self, EntityId, InstanceName};
use crate::script::holders::HolderKey;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::library::LibraryState;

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

/// The value of `require("@marchland/world")`.
pub struct World;

/// A script's handle to the table with this id.
pub struct Table(pub Arc<str>);

/// A script's handle to the container with this key.
pub struct Container(pub Arc<str>);

/// A script's handle to the instance of this name.
pub struct Instance(pub InstanceName);

impl UserData for World {
    fn register(registry: &mut UserDataRegistry<Self>) {
        register_all(registry, |section| &section.world_functions);
    }
}

impl UserData for Table {
    fn register(registry: &mut UserDataRegistry<Self>) {
        register_all(registry, |section| &section.table_methods);
    }
}

impl UserData for Container {
    fn register(registry: &mut UserDataRegistry<Self>) {
        register_all(registry, |section| &section.container_methods);
    }
}

impl UserData for Instance {
    fn register(registry: &mut UserDataRegistry<Self>) {
        register_all(registry, |section| &section.instance_methods);
    }
}

fn register_all<H>(registry: &mut UserDataRegistry<H>, functions_of: fn(&Section) -> &Vec<Function<H>>) {
    for function in super::SECTIONS.iter().flat_map(functions_of) {
        (function.implementation.0)(registry, function.name);
    }
}

/// A handle that has methods.
pub trait Handle: 'static {
    /// What a method's implementation gets in place of the handle.
    type Id;

    fn id(&self) -> Self::Id;
}

impl Handle for Entity {
    type Id = EntityId;

    fn id(&self) -> EntityId {
        self.0
    }
}

impl Handle for Table {
    type Id = Arc<str>;

    fn id(&self) -> Arc<str> {
        self.0.clone()
    }
}

impl Handle for Container {
    type Id = HolderKey;

    fn id(&self) -> HolderKey {
        HolderKey::Container(self.0.clone())
    }
}

impl Handle for Instance {
    type Id = InstanceName;

    fn id(&self) -> InstanceName {
        self.0.clone()
    }
}

/// The implementation of a field or a function of the handle `H`, ready to be registered with a VM.
pub struct Binding<H = Entity>(Box<Register<H>>);

type Register<H> = dyn Fn(&mut UserDataRegistry<H>, &'static str) + Send + Sync;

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
}

impl<H: Handle> Binding<H> {
    /// A method. `call` must run no script, because the context is borrowed meanwhile, so it must read tables raw.
    pub fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        call: impl Fn(&mut HookContext, H::Id, A) -> ApiResult<R> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |registry, name| {
            registry.add_method(name, move |lua, this, arguments| {
                with_context(lua, |context| call(context, this.id(), arguments))
            });
        }))
    }
}

impl Binding<World> {
    /// A function that only hooks can call. `call` has the same rules as a method's.
    pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        call: impl Fn(&mut HookContext, A) -> ApiResult<R> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self::constructor(move |lua, arguments| with_context(lua, |context| call(context, arguments)))
    }

    /// A function that makes a handle, which a file can also call as it loads.
    pub fn constructor<A: FromLuaMulti, R: IntoLuaMulti>(
        call: impl Fn(&Lua, A) -> mlua::Result<R> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |registry, name| registry.add_function(name, call)))
    }
}

/// Calls into the running hook. The run is stopped if a value has yet to be fetched, or if it has too many moves.
pub fn with_context<R>(lua: &Lua, call: impl FnOnce(&mut HookContext) -> ApiResult<R>) -> mlua::Result<R> {
    let mut context = lua
        .app_data_mut::<HookContext>()
        .ok_or_else(|| Error::runtime("this works only in a hook, and not as a file loads"))?;
    call(&mut context).map_err(|message| match lua.app_data_ref::<Rc<LibraryState>>() {
        Some(library) if context.output.missing.is_some() || context.has_too_many_moves() => {
            library.limiter.stop_here(lua, message)
        }
        _ => Error::runtime(message),
    })
}
