//! An iCalendar recurrence rule, expanded on the wall clock. Zones are applied afterwards.

use chrono::{NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use rrule::{Frequency, RRule, RRuleSet, Unvalidated};

use crate::Moment;

const MAX_COUNT: u32 = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Every part but UNTIL, FREQ first.
    text: String,
    pattern: RRule<Unvalidated>,
    pub until: Option<Moment>,
}

impl Rule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let tidy = text.to_uppercase().replace(char::is_whitespace, "");
        let parts = tidy.trim_start_matches("RRULE:").split(';').filter(|part| !part.is_empty());
        let (until, mut parts): (Vec<&str>, Vec<&str>) = parts.partition(|part| part.starts_with("UNTIL="));
        parts.sort_by_key(|part| !part.starts_with("FREQ="));
        let text = parts.join(";");
        let pattern: RRule<Unvalidated> = text
            .parse()
            .map_err(|error| format!("\"{tidy}\" is not a repeat rule such as FREQ=WEEKLY;BYDAY=MO,TH ({error})"))?;
        if pattern.get_freq() == Frequency::Secondly || pattern.get_by_second().len() > 1 {
            return Err("it cannot repeat more often than once a minute".into());
        }
        if pattern.get_count().is_some_and(|count| count > MAX_COUNT) {
            return Err(format!("COUNT is at most {MAX_COUNT}; leave it out to repeat for ever"));
        }
        let until = until.first().map(|part| Moment::parse(&part["UNTIL=".len()..])).transpose()?;
        Ok(Self { text, pattern, until })
    }

    /// With UNTIL in the form that RFC 5545 ties to the kind of start.
    pub fn stored(&self, all_day: bool, floating: bool, zone: Tz) -> String {
        let Some(last) = self.last(zone) else { return self.text.clone() };
        let until = match self.until {
            // Calendars write a whole day's UNTIL in UTC, and mean that date unless it is the edge of a local day.
            Some(Moment::Instant(at)) if all_day => {
                let is_midnight =
                    |zone| [at, at + 1_000].iter().any(|at| crate::wall(*at, zone).time() == NaiveTime::MIN);
                Moment::Day(crate::wall(at, if is_midnight(zone) { zone } else { Tz::UTC }).date())
            }
            _ if all_day => Moment::Day(last.date()),
            _ if floating => Moment::Wall(last),
            Some(until @ Moment::Instant(_)) => until,
            _ => Moment::Instant(crate::instant(last, zone)),
        };
        format!("{};UNTIL={}", self.text, until.compact())
    }

    /// The latest time on the wall at which it may start.
    pub fn last(&self, zone: Tz) -> Option<NaiveDateTime> {
        self.until.map(|until| until.wall(zone) + TimeDelta::seconds(if until.is_day() { 86_399 } else { 0 }))
    }

    /// The times that the pattern gives from `start` on, UNTIL aside. Those before `from` may be left out.
    pub fn times(
        &self,
        start: NaiveDateTime,
        from: NaiveDateTime,
    ) -> Result<impl Iterator<Item = NaiveDateTime> + use<>, String> {
        let start = rrule::Tz::UTC.from_utc_datetime(&self.fast_forward(start, from));
        let rule =
            self.pattern.clone().validate(start).map_err(|error| format!("its repeat rule is wrong: {error}"))?;
        Ok(RRuleSet::new(start).rrule(rule).limit().into_iter().map(|time| time.naive_utc()))
    }

    /// A later start with the same pattern, so that an old daily event costs no more than a new one.
    fn fast_forward(&self, start: NaiveDateTime, from: NaiveDateTime) -> NaiveDateTime {
        let unit_minutes = match self.pattern.get_freq() {
            _ if self.pattern.get_count().is_some() => return start,
            Frequency::Weekly => 7 * 1_440,
            Frequency::Daily => 1_440,
            Frequency::Hourly => 60,
            Frequency::Minutely => 1,
            _ => return start,
        };
        let period = unit_minutes * i64::from(self.pattern.get_interval().max(1));
        // One period short, because BYSETPOS counts a first period from its start.
        let periods = ((from - start).num_minutes() / period - 1).max(0);
        start + TimeDelta::minutes(periods * period)
    }
}
