//! Soft caps on the players in a zone.

use std::collections::BTreeMap;

use crate::sim::{ClientId, TestWorld, worlds};
use crate::wire::Hello;

fn players_by_zone(sim: &TestWorld) -> BTreeMap<String, usize> {
    let occupied = sim.zones.iter().filter(|(_, zone)| zone.players() > 0);
    occupied.map(|(id, zone)| (sim.world.zones.name(*id), zone.players())).collect()
}

/// Signs up a crowd of players, all in one tick.
fn sign_up_at_once(sim: &mut TestWorld, count: usize) -> Vec<ClientId> {
    let all: Vec<_> =
        (0..count).map(|number| sim.send_hello(Hello::new(&format!("P{number}")), [1.0; 2])).collect();
    sim.until(|sim| all.iter().all(|client| sim[*client].view.me().is_some()));
    all
}

#[test]
fn a_full_zone_sends_new_characters_to_a_neighbour_and_blocks_nobody() {
    let mut sim = TestWorld::new(worlds::flat_world_with_rules(
        "zones = [{ map = 'field', from = [0, 0], soft_cap = 3 }]",
    ));
    let ada = sim.join("Ada", [1.0; 2]);
    let secret = sim[ada].secret();
    sim.leave(ada);

    let all = sign_up_at_once(&mut sim, 8);
    assert_eq!((players_by_zone(&sim)["field:0,0"], players_by_zone(&sim).values().sum()), (3, 8));
    let outsider = *all.iter().find(|client| sim[**client].position_xz().max_element() >= 64.0).unwrap();
    sim.walk(outsider, [30.0, 30.0]);
    sim.log_in_again("Ada", &secret);
    assert_eq!(players_by_zone(&sim)["field:0,0"], 5);
}

#[test]
fn when_every_zone_is_full_new_characters_still_get_in_and_are_spread_evenly() {
    let mut sim = TestWorld::new(worlds::flat_world_with_rules("zones = [{ map = 'field', soft_cap = 1 }]"));
    sign_up_at_once(&mut sim, 12);
    assert_eq!(players_by_zone(&sim).into_values().collect::<Vec<_>>(), [3; 4]);
}

#[test]
fn a_new_character_is_never_sent_where_it_could_not_walk_back_from() {
    let rows = ["....@...", "....@...", "....@...", "....@..."];
    let mut content = worlds::world_from_ascii(16.0, &rows, "");
    let home = *content.world.zones.all().first().unwrap();
    content.world.zone_settings.soft_caps.insert(home, 1);
    let mut sim = TestWorld::new(content);
    sign_up_at_once(&mut sim, 4);
    assert_eq!(players_by_zone(&sim), [("field:0,0".into(), 4)].into());
}
