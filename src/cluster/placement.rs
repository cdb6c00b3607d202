//! Which node each zone belongs on. The same nodes and zones always give the same answer.

use std::collections::BTreeMap;

use super::cluster_map::ZoneAssignment;
use crate::model::{NodeId, NodeName, ZoneId};

/// Gives each zone a node. Pinned zones go to their nodes, and the rest are shared evenly, in compact blocks. An
/// operator's move comes last, so that it shifts no other zone. `nodes` must not be empty.
pub fn place_zones(
    zones: &BTreeMap<ZoneId, ZoneAssignment>,
    nodes: &BTreeMap<&NodeName, NodeId>,
) -> BTreeMap<ZoneId, NodeId> {
    let zones_assigned_by = |node_name: fn(&ZoneAssignment) -> Option<&NodeName>| {
        zones.iter().filter_map(move |(zone, assignment)| Some((*zone, *nodes.get(node_name(assignment)?)?)))
    };
    let mut placed: BTreeMap<_, _> = zones_assigned_by(|assignment| assignment.pinned_to.as_ref()).collect();
    let mut unpinned: Vec<_> = zones.keys().copied().filter(|zone| !placed.contains_key(zone)).collect();
    partition(&mut unpinned, &nodes.values().copied().collect::<Vec<_>>(), &mut placed);
    placed.extend(zones_assigned_by(|assignment| assignment.moved_to.as_ref()));
    placed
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
