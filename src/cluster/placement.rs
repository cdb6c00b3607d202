//! Which node each zone belongs on. The same nodes and zones always give the same answer.

use std::collections::BTreeMap;

use super::cluster_map::ZoneAssignment;
use crate::model::{InstanceId, NodeId, NodeName, ZoneId};

/// Gives each zone a node. Pinned zones go to their nodes, and the rest are shared evenly, in compact blocks. Moves
/// by load and by operators come last, so that they shift no other zone. `nodes` must not be empty.
pub fn place_zones(
    zones: &BTreeMap<ZoneId, ZoneAssignment>,
    nodes: &BTreeMap<&NodeName, NodeId>,
) -> BTreeMap<ZoneId, NodeId> {
    let zones_assigned_by = |node_name: fn(&ZoneAssignment) -> Option<&NodeName>| {
        zones.iter().filter_map(move |(zone, assignment)| Some((*zone, *nodes.get(node_name(assignment)?)?)))
    };
    let mut placed: BTreeMap<_, _> = zones_assigned_by(|assignment| assignment.pinned_to.as_ref()).collect();
    let pinned = placed.clone();
    let unpinned = zones.keys().copied().filter(|zone| !pinned.contains_key(zone));
    let (templates, running): (Vec<_>, Vec<_>) = unpinned.partition(|zone| zones[zone].is_template);
    for mut zones in [templates, running] {
        partition(&mut zones, &nodes.values().copied().collect::<Vec<_>>(), &mut placed);
    }
    placed.extend(zones_assigned_by(|assignment| assignment.balanced_to.as_ref()));
    placed.extend(pinned);
    placed.extend(zones_assigned_by(|assignment| assignment.moved_to.as_ref()));
    placed
}

/// Picks an instance's node by rendezvous hashing. When a node comes or goes, only its own share of the instances moves.
pub fn place_instance<'a>(
    instance: InstanceId,
    pinned_to: Option<&NodeName>,
    nodes: impl Iterator<Item = (&'a NodeName, NodeId)>,
) -> Option<NodeId> {
    let rank = |(name, node): &(&NodeName, NodeId)| {
        (Some(*name) == pinned_to, mix(u64::from(instance.0.get()) << u32::BITS | u64::from(node.0)))
    };
    nodes.max_by_key(rank).map(|(_, node)| node)
}

/// SplitMix64's finalizer. All nodes must get the same answer, which no library's hasher promises across its versions.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Halves the nodes, and cuts the zones across their longer side in the same proportion. A cut falls in one map at most.
fn partition(zones: &mut [ZoneId], nodes: &[NodeId], placed: &mut BTreeMap<ZoneId, NodeId>) {
    if let [node] = nodes {
        return placed.extend(zones.iter().map(|zone| (*zone, *node)));
    }
    let extent = |axis: fn(&ZoneId) -> i32| {
        zones.iter().map(axis).max().zip(zones.iter().map(axis).min()).map(|(max, min)| max - min)
    };
    let is_wide = extent(|zone| zone.column) >= extent(|zone| zone.row);
    zones.sort_by_key(
        |&ZoneId { space, column, row }| if is_wide { (space, column, row) } else { (space, row, column) },
    );
    let (first_nodes, last_nodes) = nodes.split_at(nodes.len() / 2);
    let (first, last) = zones.split_at_mut((zones.len() * first_nodes.len()).div_ceil(nodes.len()));
    partition(first, first_nodes, placed);
    partition(last, last_nodes, placed);
}
