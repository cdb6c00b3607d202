//! How a running hook reads, opens and enters instances.

use std::sync::Arc;

use super::hook_context::{ApiResult, HookContext};
use crate::model::{
    CombatEffect, EntityId, Instance, InstanceChange, InstanceId, InstanceLimit, InstanceName,
    InstanceTeleport, PlayerEffect, Read, ReadValue, SharedKey, SharedWrite,
};

/// A result, unless a limit keeps an instance from opening.
pub type UnlessAtLimit<T> = Result<T, InstanceLimit>;

impl HookContext {
    /// An instance with this hook's changes; `None` if it is not open. The transaction requires it to be unchanged.
    pub fn read_instance(&mut self, name: &InstanceName) -> ApiResult<Option<Instance>> {
        let stored = match self.read_checked(SharedKey::Instance(name.clone()))? {
            ReadValue::Instance(instance) => Some(Arc::unwrap_or_clone(instance)),
            _ => None,
        };
        let changes = self.instance_changes().filter(|(other, _)| *other == name);
        Ok(changes.fold(stored, |instance, (_, change)| change.apply(name, instance)))
    }

    /// Opens an instance, unless it is open already.
    pub fn open_instance(&mut self, name: &InstanceName) -> ApiResult<UnlessAtLimit<InstanceId>> {
        if let Some(instance) = self.read_instance(name)? {
            return Ok(Ok(instance.id));
        }
        let is_changed = self.instance_changes().any(|(other, _)| other == name);
        let id = match self.read_checked(SharedKey::Instance(name.clone()))? {
            ReadValue::UnusedInstanceId(id) if !is_changed => id,
            _ => return Err("a hook cannot open the instance that it has closed; use another key".into()),
        };
        let opener = self.subject().ok().and_then(|subject| self.character_of(subject.id));
        let opened =
            self.instance_changes().filter(|(_, change)| matches!(change, InstanceChange::Open { .. }));
        let count = opened.count() as u32 + 1;
        if let ReadValue::InstanceLimit(limit) =
            self.read_checked(SharedKey::InstanceCapacity { opener, count })?
        {
            return Ok(Err(limit));
        }
        self.write(SharedWrite::Instance(name.clone(), InstanceChange::Open { id, opener }))?;
        Ok(Ok(id))
    }

    /// Takes the player `id` into an instance. That is part of this hook if the hook is the player's own transaction.
    /// Otherwise the player begins a transaction for it.
    pub fn enter_instance(&mut self, id: EntityId, entry: InstanceTeleport) -> ApiResult<UnlessAtLimit<()>> {
        let is_own_transaction = self.is_subject(id) && self.is_transaction();
        let Some(character) = self.character_of(id).filter(|_| is_own_transaction) else {
            return self.request_effect(Some(id), PlayerEffect::EnterInstance(entry.into())).map(Ok);
        };
        let InstanceTeleport { to, key, message, is_respawn } = entry;
        let instance = match key {
            Some(key) => match self.open_instance(&InstanceName { map: to.space.map, key })? {
                Ok(instance) => Some(instance),
                Err(limit) => return Ok(Err(limit)),
            },
            None => {
                let zone = self.surroundings()?.zone_at(to);
                let party = self.entity(id)?.vitals.party;
                let ReadValue::Space(space) =
                    self.read(Read::OverflowSpace { zone, character, party })?.value
                else {
                    unreachable!("the store answers with a space")
                };
                space.instance
            }
        };
        self.request_effect(Some(id), CombatEffect::Teleport(to.in_instance(instance)))?;
        if is_respawn {
            self.request_effect(Some(id), PlayerEffect::Revive(1.0))?;
        }
        if let Some(text) = message {
            self.request_effect(Some(id), PlayerEffect::Tell(text))?;
        }
        Ok(Ok(()))
    }

    fn instance_changes(&self) -> impl Iterator<Item = (&InstanceName, &InstanceChange)> {
        self.output.shared.writes.iter().filter_map(|write| match write {
            SharedWrite::Instance(name, change) => Some((name, change)),
            _ => None,
        })
    }
}
