//! Time zones, and the way between a time on the wall and an instant.

use chrono::{DateTime, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};
use retinue_protocol::Millis;

/// Where the person is. Read afresh each time, since laptops travel.
pub fn local_zone() -> Tz {
    let named = |name: String| zone_named(name.trim_start_matches(':'));
    let from_system = || iana_time_zone::get_timezone().ok().and_then(named);
    std::env::var("TZ").ok().and_then(named).or_else(from_system).unwrap_or(Tz::UTC)
}

/// An IANA name in any letter case, also behind a prefix such as `/mozilla.org/20070129_1/`.
pub(crate) fn zone_named(name: &str) -> Option<Tz> {
    let name = name.trim().replace(' ', "_");
    let mut endings = std::iter::successors(Some(name.as_str()), |rest| Some(rest.split_once('/')?.1));
    endings.find_map(|name| {
        name.parse().ok().or_else(|| TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name)))
    })
}

/// As RFC 5545 has it: a time that occurs twice is the first, and a skipped one keeps the offset from before the gap.
pub fn instant(wall: NaiveDateTime, zone: Tz) -> Millis {
    match zone.from_local_datetime(&wall).earliest() {
        Some(time) => time.timestamp_millis(),
        None => (wall - offset(wall - TimeDelta::days(1), zone)).and_utc().timestamp_millis(),
    }
}

pub fn wall(at: Millis, zone: Tz) -> NaiveDateTime {
    DateTime::from_timestamp_millis(at).unwrap_or_default().with_timezone(&zone).naive_local()
}

pub(crate) fn offset(utc: NaiveDateTime, zone: Tz) -> TimeDelta {
    TimeDelta::seconds(zone.offset_from_utc_datetime(&utc).fix().local_minus_utc().into())
}
