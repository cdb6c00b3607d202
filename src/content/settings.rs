//! The `[settings]` table of `world.toml`: ticks, zones, views and timeouts.

use serde::Deserialize;

use super::checker::{Checker, Span};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub tick_ms: u32,
    pub zone_size_m: f32,
    pub view_radius_m: f32,
    pub full_rate_m: Option<f32>,
    pub view_bytes_per_s: Option<u32>,
    pub handover_margin_m: f32,
    pub leash_m: f32,
    pub day_length_min: u32,
    pub idle_timeout_s: u32,
    pub save_every_s: u32,
    pub login_notices: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick_ms: 100,
            zone_size_m: 128.0,
            view_radius_m: 50.0,
            full_rate_m: None,
            view_bytes_per_s: None,
            handover_margin_m: 4.0,
            leash_m: 30.0,
            day_length_min: 60,
            idle_timeout_s: 30,
            save_every_s: 3,
            login_notices: true,
        }
    }
}

impl Settings {
    /// The distance at which an entity leaves a view. It is beyond the view radius, so that an entity on the edge
    /// does not flicker.
    pub fn leave_radius_m(&self) -> f32 {
        self.view_radius_m * 1.1
    }

    /// How far from a player a zone can be and still own an entity that the player sees.
    pub fn zone_interest_radius_m(&self) -> f32 {
        self.leave_radius_m() + self.handover_margin_m + self.leash_m
    }

    pub fn day_length_ms(&self) -> u64 {
        u64::from(self.day_length_min) * 60_000
    }

    pub fn tick_at(&self, now_ms: u64) -> u64 {
        now_ms / u64::from(self.tick_ms)
    }

    /// How long a zone that has one hub's batch waits for the other hubs' batches. On a busy machine the late hub is
    /// waiting for a core, so going on without it would only take that core and cost its players a move.
    pub fn batch_wait_ms(&self) -> u64 {
        u64::from(self.tick_ms) * 4 / 10
    }

    /// How long a hub waits for late snapshots: long enough for a zone that waited in its turn.
    pub fn snapshot_wait_ms(&self) -> u64 {
        u64::from(self.tick_ms) * 6 / 10
    }

    pub fn ticks_to_ms(&self, tick: u64) -> u64 {
        tick * u64::from(self.tick_ms)
    }

    /// Returns these settings, or the defaults if these make no zone grid, so that the rest of the world can still be
    /// checked.
    pub(super) fn usable_or_default(self) -> Self {
        let is_usable =
            (8.0..=8192.0).contains(&self.zone_size_m) && self.view_radius_m >= 1.0 && self.leash_m >= 0.0;
        if is_usable { self } else { Self::default() }
    }

    pub(super) fn check(&self, span: &Span, checker: &mut Checker<'_>) {
        checker.check_range(span, "tick_ms", self.tick_ms, 10..=250);
        checker.check_range(span, "zone_size_m", self.zone_size_m, 8.0..=8192.0);
        checker.check_range(span, "view_radius_m", self.view_radius_m, 1.0..=1000.0);
        if let Some(full_rate_m) = self.full_rate_m {
            checker.check_range(span, "full_rate_m", full_rate_m, 1.0..=1000.0);
        }
        if let Some(bytes_per_s) = self.view_bytes_per_s {
            checker.check_range(span, "view_bytes_per_s", bytes_per_s, 1000..=10_000_000);
        }
        checker.check_range(span, "handover_margin_m", self.handover_margin_m, 0.5..=32.0);
        checker.check_range(span, "leash_m", self.leash_m, 0.0..=1000.0);
        checker.check_range(span, "day_length_min", self.day_length_min, 1..=1440);
        checker.check_range(span, "idle_timeout_s", self.idle_timeout_s, 1..=86_400);
        checker.check_range(span, "save_every_s", self.save_every_s, 1..=3600);
        if self.zone_interest_radius_m() > self.zone_size_m {
            let reach_m = self.zone_interest_radius_m();
            let size_m = self.zone_size_m;
            checker.error(
                span,
                format!(
                    "1.1 × `view_radius_m` + `handover_margin_m` + `leash_m` is {reach_m:.1}; \
                     it must fit in `zone_size_m`, which is {size_m}"
                ),
            );
        }
    }
}
