//! Soft caps on the players in a zone.

use std::collections::BTreeMap;

use super::{Stage, Who, worlds};
use crate::wire::Hello;

fn headcounts(stage: &Stage) -> BTreeMap<String, usize> {
    let peopled = stage.zones.iter().filter(|(_, zone)| zone.players() > 0);
    peopled.map(|(id, zone)| (stage.world.zone_name(*id), zone.players())).collect()
}

/// They all sign up in one tick.
fn rush(stage: &mut Stage, count: usize) -> Vec<Who> {
    let all: Vec<_> =
        (0..count).map(|number| stage.knock(Hello::new(&format!("P{number}")), [1.0; 2])).collect();
    stage.until(|stage| all.iter().all(|who| stage[*who].view.me().is_some()));
    all
}

#[test]
fn a_full_zone_sends_new_characters_next_door_and_is_no_wall_to_anyone() {
    let mut stage = Stage::new(worlds::ruled("zones = [{ map = 'field', from = [0, 0], soft_cap = 3 }]"));
    let ada = stage.join("Ada", [1.0; 2]);
    let secret = stage[ada].secret();
    stage.leave(ada);

    let all = rush(&mut stage, 8);
    assert_eq!((headcounts(&stage)["field:0,0"], headcounts(&stage).values().sum()), (3, 8));
    let outsider = *all.iter().find(|who| stage[**who].at().max_element() >= 64.0).unwrap();
    stage.walk(outsider, [30.0, 30.0]);
    stage.rejoin("Ada", &secret);
    assert_eq!(headcounts(&stage)["field:0,0"], 5);
}

#[test]
fn when_every_zone_is_full_new_characters_still_get_in_and_are_spread_evenly() {
    let mut stage = Stage::new(worlds::ruled("zones = [{ map = 'field', soft_cap = 1 }]"));
    rush(&mut stage, 12);
    assert_eq!(headcounts(&stage).into_values().collect::<Vec<_>>(), [3; 4]);
}

#[test]
fn a_new_character_is_never_sent_where_it_could_not_walk_back_from() {
    let rows = ["....@...", "....@...", "....@...", "....@..."];
    let mut content = worlds::drawn(16.0, &rows, "");
    let home = *content.world.zones.first().unwrap();
    content.world.zoning.soft_caps.insert(home, 1);
    let mut stage = Stage::new(content);
    rush(&mut stage, 4);
    assert_eq!(headcounts(&stage), [("field:0,0".into(), 4)].into());
}
