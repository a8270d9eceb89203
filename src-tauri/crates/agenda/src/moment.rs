//! One date or time, as iCalendar, the protocol or a model writes it.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use chrono_tz::Tz;
use retinue_protocol::Millis;

use crate::{instant, wall};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Day(NaiveDate),
    Wall(NaiveDateTime),
    Instant(Millis),
}

impl Moment {
    /// Year first, with or without separators. Day-first and month-first dates cannot be told apart.
    pub fn parse(text: &str) -> Result<Self, String> {
        let tidy = text.trim().to_uppercase().replacen(' ', "T", 1).replace('/', "-").replace('Z', "+00:00");
        let compact = tidy.bytes().take(8).all(|byte| byte.is_ascii_digit());
        let (date, times): (_, &[&str]) =
            if compact { ("%Y%m%d", &["%H%M%S", "%H%M"]) } else { ("%Y-%m-%d", &["%H:%M:%S%.f", "%H:%M"]) };
        let with_time = |time: &&str| {
            let format = format!("{date}T{time}");
            NaiveDateTime::parse_from_str(&tidy, &format).map(Self::Wall).ok().or_else(|| {
                Some(Self::Instant(DateTime::parse_from_str(&tidy, &format!("{format}%#z")).ok()?.timestamp_millis()))
            })
        };
        let moment =
            NaiveDate::parse_from_str(&tidy, date).map(Self::Day).ok().or_else(|| times.iter().find_map(with_time));
        moment.filter(|moment| (1000..=9999).contains(&moment.wall(Tz::UTC).year())).ok_or_else(|| {
            format!("\"{}\" is not a date such as 2027-03-01 or a time such as 2027-03-01T09:00", text.trim())
        })
    }

    pub fn wall(self, zone: Tz) -> NaiveDateTime {
        match self {
            Self::Day(date) => date.and_time(NaiveTime::MIN),
            Self::Wall(time) => time,
            Self::Instant(at) => wall(at, zone),
        }
    }

    pub fn instant(self, zone: Tz) -> Millis {
        match self {
            Self::Instant(at) => at,
            _ => instant(self.wall(zone), zone),
        }
    }

    pub fn is_day(self) -> bool {
        matches!(self, Self::Day(_))
    }

    /// As the end of a span, where a date means the end of that day.
    pub fn inclusive_end(self) -> Self {
        match self {
            Self::Day(date) => Self::Day(date.succ_opt().unwrap_or(date)),
            time => time,
        }
    }

    /// The form that a `Timing` in `zone` stores.
    pub fn stored(self, zone: Tz) -> String {
        self.wall(zone).format(if self.is_day() { "%Y-%m-%d" } else { "%Y-%m-%dT%H:%M:%S" }).to_string()
    }

    /// The form that iCalendar wants.
    pub fn compact(self) -> String {
        let format = match self {
            Self::Day(_) => "%Y%m%d",
            Self::Wall(_) => "%Y%m%dT%H%M%S",
            Self::Instant(_) => "%Y%m%dT%H%M%SZ",
        };
        self.wall(Tz::UTC).format(format).to_string()
    }
}
