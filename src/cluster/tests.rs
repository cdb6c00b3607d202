//! The cluster map, the link and the lease, each by itself. The simulation puts them together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::lease::{HEARTBEAT_INTERVAL, PartitionDetector};
use super::lease_watch::LeaseWatch;
use super::*;
use crate::content::Content;
use crate::model::{MapId, NodeId, Space, ZoneId};

fn world_summary(lines: &str) -> WorldSummary {
    let world = format!(
        "name = 'T'\nstart = {{ map = 'm', area = [[1, 1], [2, 2]] }}\nmaps = [{{ id = 'm', flat = [768, 512] }}]\n{lines}"
    );
    WorldSummary::of(
        &Content::from_files(&[("world.toml", &world), ("classes.toml", "classes = [{ id = 'c' }]")])
            .unwrap()
            .world,
    )
}

/// Returns the change that adds a node whose name and id are both the letter.
fn join_change(name: char, summary: &WorldSummary) -> ClusterChange {
    let member = Member { name: name.to_string().parse().unwrap(), hub_count: 1, state: NodeState::Open };
    ClusterChange::Join(NodeId(name.into()), member, summary.clone())
}

fn cluster_map_of(names: &str, summary: &WorldSummary) -> ClusterMap {
    names.chars().fold(ClusterMap::default(), |cluster_map, name| {
        cluster_map.with_change(&join_change(name, summary)).unwrap()
    })
}

fn placement_grid(cluster_map: &ClusterMap) -> Vec<String> {
    let name = |column, row| {
        cluster_map.name_of(cluster_map.zones[&ZoneId { space: Space::of(MapId(0)), column, row }].node)
    };
    (0..4).map(|row| (0..6).map(|column| name(column, row)).collect()).collect()
}

#[test]
fn zones_go_where_they_are_pinned_and_the_rest_spread_evenly_in_blocks() {
    assert_eq!(placement_grid(&cluster_map_of("cab", &world_summary(""))), ["aabbcc"; 4]);
    assert_eq!(
        placement_grid(&cluster_map_of("abcd", &world_summary(""))),
        ["aaaccc", "aaaccc", "bbbddd", "bbbddd"]
    );
    let pinned = world_summary("zones = [{ map = 'm', from = [0, 0], to = [5, 0], node = 'c' }]");
    assert_eq!(placement_grid(&cluster_map_of("abc", &pinned)), ["cccccc", "aabbcc", "aabbcc", "aabbcc"]);
    assert_eq!(placement_grid(&cluster_map_of("ab", &pinned)), ["aaabbb"; 4]);
}

#[test]
fn a_move_shifts_one_zone_and_a_drain_or_a_death_all_of_a_nodes() {
    let corner = ZoneId { space: Space::of(MapId(0)), column: 0, row: 0 };
    let a = NodeId('a'.into());
    let moved = cluster_map_of("abc", &world_summary(""))
        .with_change(&ClusterChange::Move(corner, "c".parse().ok()))
        .unwrap();
    assert_eq!(placement_grid(&moved), ["cabbcc", "aabbcc", "aabbcc", "aabbcc"]);
    assert_eq!(
        placement_grid(&moved.with_change(&ClusterChange::Move(corner, None)).unwrap()),
        ["aabbcc"; 4]
    );
    for change in [ClusterChange::Drain("a".parse().unwrap()), ClusterChange::Remove([a].into())] {
        let cluster_map = moved.with_change(&change).unwrap();
        assert_eq!(
            (placement_grid(&cluster_map), cluster_map.name_of(cluster_map.leader)),
            (["cbbccc", "bbbccc", "bbbccc", "bbbccc"].map(String::from).into(), "b".into())
        );
    }
}

#[test]
fn a_change_that_cannot_be_made_is_refused_with_its_reason() {
    let plain = world_summary("");
    let name = |name: &str| name.parse().unwrap();
    let cluster_map = cluster_map_of("ab", &plain).with_change(&ClusterChange::Drain(name("b"))).unwrap();
    let ClusterChange::Join(_, namesake, _) = join_change('a', &plain) else { unreachable!() };
    for (change, reason) in [
        (ClusterChange::Join(NodeId(9), namesake, plain.clone()), "a node named a is running already"),
        (
            join_change('c', &world_summary("welcome = 'Hi'")),
            "differs from the one that the cluster runs, in \"world.toml\"",
        ),
        (ClusterChange::Drain(name("a")), "no other node is open to take the zones of a"),
        (ClusterChange::Drain(name("z")), "no node is named z; there are a, b"),
        (
            ClusterChange::Move(*cluster_map.zones.keys().next().unwrap(), Some(name("b"))),
            "the node b is drained",
        ),
        (
            ClusterChange::Reload(plain.clone(), cluster_map.nodes.keys().copied().collect()),
            "another reload came first",
        ),
    ] {
        assert!(cluster_map.with_change(&change).unwrap_err().contains(reason), "{reason}");
    }
    let empty =
        cluster_map.with_change(&ClusterChange::Remove(cluster_map.nodes.keys().copied().collect())).unwrap();
    let refounded = empty.with_change(&join_change('c', &world_summary("welcome = 'Hi'"))).unwrap();
    assert_ne!(refounded.node_list().cluster_start_id, cluster_map.node_list().cluster_start_id);
}

#[test]
fn a_node_that_has_just_started_gives_the_others_time_to_reconnect() {
    let start = Instant::now();
    let mut watch = LeaseWatch::for_new_node(start);
    let mut lapsed_by = |second: u64| {
        let now = start + Duration::from_secs(second);
        watch.observe([(NodeId(1), Some(1))].into(), 1, now, now);
        watch.expired().len()
    };
    assert_eq!([0, 1, 2, 3, 4, 5, 6].map(&mut lapsed_by), [0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn a_lease_lapses_only_after_it_has_been_watched_unchanged_for_its_whole_length() {
    let start = Instant::now();
    let mut watch = LeaseWatch::default();
    let [living, dead, missing] = [1, 2, 3].map(NodeId);
    let mut lapses = Vec::new();
    // The watcher is out of touch at heartbeat 15, paused from 30 to 50, and connected anew at 62.
    for heartbeat in (0..30).chain(50..86) {
        let now = start + HEARTBEAT_INTERVAL * heartbeat;
        let renewals = [(living, Some(i64::from(heartbeat / 2))), (dead, Some(7)), (missing, None)];
        watch.observe(renewals.into(), i32::from(heartbeat >= 62), now, now);
        if heartbeat == 15 {
            watch.reset();
        }
        if !watch.expired().is_empty() {
            assert_eq!(watch.expired(), [dead, missing].into());
            assert!(watch.is_alive(living));
            lapses.push(heartbeat);
        }
        assert!(!watch.is_alive(dead) && !watch.is_alive(missing));
    }
    assert_eq!(lapses, [10, 11, 12, 13, 14, 26, 27, 28, 29, 60, 61, 84, 85]);
}

#[test]
fn a_frame_that_a_later_one_has_overtaken_is_dropped() {
    let cluster_map = Arc::new(cluster_map_of("ab", &world_summary("")));
    let [a, b] = ['a', 'b'].map(|name| NodeId(name.into()));
    let mut from = Link::new(a);
    let mut to = Link::new(b);
    from.set_cluster_map(cluster_map.clone());
    to.set_cluster_map(cluster_map);
    let [first, second, third] = [1, 2, 3].map(|call| {
        from.send(b, Payload::Request(call, Bytes::new()));
        from.poll_frames(100_000).remove(0).1
    });
    let arrivals = [&second, &first, &second, &third].map(|frame| to.receive(frame).is_some());
    assert_eq!(arrivals, [true, false, false, true]);
}

#[test]
fn a_node_gives_up_only_on_a_leader_that_stays_alive_and_unheard_for_longer_than_a_lease() {
    let start = Instant::now();
    let mut partition_detector = PartitionDetector::default();
    let beats = (0..30).filter(|heartbeat| {
        partition_detector
            .is_partitioned(![11, 28].contains(heartbeat), start + HEARTBEAT_INTERVAL * *heartbeat)
    });
    assert_eq!(beats.collect::<Vec<_>>(), [26, 27]);
}

#[test]
fn a_link_delivers_whole_envelopes_with_their_cluster_map_and_nothing_from_a_node_that_is_out() {
    let old = Arc::new(cluster_map_of("b", &world_summary("")));
    let [a, b] = ['a', 'b'].map(|name| NodeId(name.into()));
    let cluster_map = Arc::new(old.with_change(&join_change('a', &world_summary(""))).unwrap());
    let mut from = Link::new(a);
    let mut to = Link::new(b);
    let send_and_count_received = |from: &mut Link, to: &mut Link, node, lost: Option<usize>| {
        from.send(node, Payload::Request(7, Bytes::from(vec![1; 1000])));
        let frames = from.poll_frames(300).into_iter().enumerate().filter(|(index, _)| Some(*index) != lost);
        frames
            .inspect(|(_, (_, frame))| assert!(frame.len() <= 300))
            .filter_map(|(_, (_, frame))| to.receive(&frame))
            .count()
    };
    from.set_cluster_map(cluster_map.clone());
    to.set_cluster_map(old.clone());
    assert_eq!((send_and_count_received(&mut from, &mut to, b, Some(1)), to.cluster_map()), (0, &old));
    // The cluster map was lost too, so the next is of no use. The reader says so, and gets both.
    assert_eq!(
        [
            send_and_count_received(&mut from, &mut to, b, None),
            send_and_count_received(&mut to, &mut from, a, None)
        ],
        [0, 1]
    );
    assert_eq!((send_and_count_received(&mut from, &mut to, b, None), to.cluster_map()), (1, &cluster_map));

    to.set_cluster_map(cluster_map.with_change(&ClusterChange::Remove([a].into())).unwrap().into());
    assert_eq!(send_and_count_received(&mut from, &mut to, b, None), 0);
    send_and_count_received(&mut to, &mut from, a, None);
    assert!(!from.cluster_map().has_node(a) && from.poll_frames(300).is_empty());
}
