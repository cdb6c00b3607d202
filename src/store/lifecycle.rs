//! Creating and deleting characters and accounts.

use super::accounts::{self, AccountEntry};
use super::backend::Backend;
use super::records::{Identity, Presence};
use super::{Done, KeyValueStore, inventory, names, schema, transactions};
use crate::model::{AccountId, Character, CharacterId, Envelope, Inventory, Move, Name};

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn create_character(&mut self, character: Character, account: AccountId) {
        let Character { id, name, class, appearance, saved_state } = character;
        let mut presence = Presence::default();
        presence.set_saved_state(saved_state);
        names::set(&mut self.tables, &name, Some(id));
        let identity =
            Identity { name: name.text().to_string(), class, appearance, account: account.0.into() };
        self.tables.put(schema::IDENTITIES, &id, &identity);
        self.tables.put(schema::PRESENCES, &id, &presence);
    }

    /// Deletes a character. Its items are destroyed through the ledger, so that the totals still add up.
    pub(super) fn delete_character(
        &mut self,
        id: CharacterId,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut entry = self.characters.entry(&self.tables, id)?;
        self.characters.transfer(&mut self.tables, &mut entry, None, None, envelopes);
        let inventory = inventory::read(&self.tables, id)?;
        inventory::write_script_data(&mut self.tables, id, &inventory, &Inventory::default());
        let moves = inventory.stacks.iter().map(|stack| Move::destroy(id, stack)).collect();
        transactions::execute_moves(&mut self.context(envelopes), by.into(), "delete", at_ms, moves)?;
        let Identity { name, .. } = self.tables.require(schema::IDENTITIES, &id)?;
        names::set(&mut self.tables, &Name::stored(&name), None);
        self.tables.remove(schema::IDENTITIES, &id);
        self.tables.remove(schema::PRESENCES, &id);
        self.tables.remove(schema::INVENTORIES, &id);
        Ok(())
    }

    /// Deletes an account and its characters. The caller removes the reports about the account, because that takes a
    /// scan that several accounts can share.
    pub(super) fn delete_account(
        &mut self,
        account: &AccountEntry,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        for character in account.characters()? {
            self.delete_character(character, by, at_ms, envelopes)?;
        }
        for (about, _) in self.tables.owned_by(schema::REPORTS, &account.id)? {
            self.tables.remove(schema::REPORTS, &(account.id, about));
        }
        accounts::unindex(&mut self.tables, account);
        self.tables.remove(schema::ACCOUNTS, &account.id);
        self.tables.remove(schema::IGNORED, &account.id);
        Ok(())
    }
}
