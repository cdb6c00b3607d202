//! Checks that instances stay apart, pay once, and leave nothing behind.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::model::{AdminCommand, InstanceChange, RecordKey, SharedChanges, SharedWrite, Snapshot, Space};
use crate::sim::{ClientId, MockClient, TestWorld};

#[derive(Default)]
pub struct InstanceChecker {
    /// The space of each NPC, object and pile, by its id. None of them ever changes it.
    spaces: BTreeMap<i32, Space>,
    /// The space that each player was last shown in, by the zone of that space.
    player_spaces: BTreeMap<i32, Space>,
}

impl InstanceChecker {
    pub fn instance_count(&self) -> usize {
        BTreeSet::from_iter(
            self.player_spaces.values().chain(self.spaces.values()).filter_map(|space| space.instance),
        )
        .len()
    }

    pub fn check_snapshot(&mut self, snapshot: &Snapshot) {
        let space = snapshot.zone.space;
        for entity in snapshot.entities().iter().map(|published| &published.entity) {
            if entity.is_player() {
                self.player_spaces.insert(entity.id.0, space);
            } else if entity.vitals.pet_owner.is_none() {
                assert_eq!(entity.motion.place.space, space, "{} has left its space", entity.info.name);
                assert_eq!(*self.spaces.entry(entity.id.0).or_insert(space), space, "two spaces share an id");
            }
        }
    }

    /// Checks that a client never sees the NPCs, objects or piles of two spaces at once.
    pub fn check_view(&self, client: &MockClient) {
        let spaces =
            BTreeSet::from_iter(client.view.entities().filter_map(|entity| self.spaces.get(&entity.id)));
        assert!(spaces.len() <= 1, "a client sees into {spaces:?}");
    }

    /// Checks that a player is in the open world or in an open instance, and that its client knows which.
    pub fn check_location(&self, sim: &TestWorld, client: ClientId) {
        let space = self.player_spaces[&sim[client].id()];
        let map = &sim.world.maps[space];
        assert!(space.instance.is_some() || !map.is_instanced, "a player is on a template");
        let key = space.instance.map(|id| {
            let open = sim.instances(&map.id).into_iter().find(|instance| instance.id == id);
            open.expect("a player is in an instance that has closed").key
        });
        assert_eq!(sim[client].view.instance(), key.as_deref());
    }
}

/// Checks that only homes are open, that closing them leaves no record, and that each opening had its closing.
pub fn check_all_closed(sim: &mut TestWorld) {
    assert!(
        sim.instances("crypt").is_empty() && sim.instances("town").is_empty(),
        "an empty instance is open"
    );
    let close = |key: &str| {
        SharedWrite::Instance(sim.world.instances.name("home", key).unwrap(), InstanceChange::Close)
    };
    let writes = sim.instances("home").iter().map(|home| close(&home.key)).collect();
    sim.admin_command(AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }));
    assert_eq!(sim.disk.instance_record_count(), 0);

    let tally =
        sim.shared_lookup().record(&RecordKey { table: "tally".into(), key: "crypt".into() }).unwrap();
    let tally: Value = serde_json::from_str(tally.as_deref().unwrap_or("{}")).unwrap();
    assert_eq!(tally["opened"], tally["closed"]);
}

/// Checks that the items add up, and that no instance's boss has paid twice. Returns how many bosses have paid.
pub fn check_ledger(sim: &TestWorld) -> usize {
    let audit_reader = sim.audit_reader();
    assert_eq!(audit_reader.audit().unwrap().faults, [""; 0]);
    let drops = audit_reader.history("crown").unwrap().into_iter().filter(|line| line.verb == "loot");
    let mut instances = BTreeSet::new();
    for line in drops {
        let (instance, _) = line.cause.split_once(" spawn").unwrap();
        assert!(instances.insert(instance.to_owned()), "the boss of {instance} has paid twice");
    }
    instances.len()
}
