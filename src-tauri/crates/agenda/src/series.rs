//! All the starts of a [`Timing`].

use std::collections::HashSet;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use retinue_protocol::{Millis, calendar::Timing};

use crate::{DAY_MS, Moment, instant, rule::Rule, wall, zones::zone_named};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    /// As the rule gives it, which may be a time that the clocks skip.
    pub wall: NaiveDateTime,
    pub at: Millis,
}

#[derive(Debug)]
pub struct Series {
    pub(crate) first: NaiveDateTime,
    pub(crate) all_day: bool,
    pub(crate) zone: Tz,
    rule: Option<Rule>,
    /// `first` and the further starts, in order.
    listed: Vec<NaiveDateTime>,
    except_times: HashSet<NaiveDateTime>,
    except_days: HashSet<NaiveDate>,
}

fn zone_of(timing: &Timing) -> Result<Option<Tz>, String> {
    let name = timing.zone.as_deref().filter(|name| !name.trim().is_empty());
    let unknown = |name| format!("\"{name}\" is not a time zone such as Europe/Berlin or Asia/Shanghai");
    name.map(|name| zone_named(name).ok_or_else(|| unknown(name))).transpose()
}

fn rule_of(timing: &Timing) -> Result<Option<Rule>, String> {
    timing.repeat.as_deref().filter(|rule| !rule.trim().is_empty()).map(Rule::parse).transpose()
}

/// Checks a timing and puts it in the one form that is stored. `local` is where the person is.
pub fn tidy_timing(timing: &Timing, local: Tz) -> Result<Timing, String> {
    let (start, rule) = (Moment::parse(&timing.start)?, rule_of(timing)?);
    let mut zone = zone_of(timing)?.filter(|_| !start.is_day());
    if let Moment::Instant(at) = start {
        // The second 01:30 of an autumn night has no name on the wall.
        zone = zone.or(Some(local)).filter(|zone| instant(wall(at, *zone), *zone) == at).or(Some(Tz::UTC));
    }
    let in_force = zone.unwrap_or(local);
    let list = |texts: &[String], day_means: &dyn Fn(NaiveDate) -> Moment| {
        let stored = |text: &String| match Moment::parse(text)? {
            Moment::Day(date) if !start.is_day() => Ok(day_means(date).stored(in_force)),
            moment if start.is_day() => Ok(Moment::Day(moment.wall(Tz::UTC).date()).stored(in_force)),
            moment => Ok(moment.stored(in_force)),
        };
        let sorted: Result<std::collections::BTreeSet<String>, String> = texts.iter().map(stored).collect();
        sorted.map(Vec::from_iter)
    };
    let tidy = Timing {
        start: start.stored(in_force),
        zone: zone.map(|zone| zone.name().to_owned()),
        repeat: rule.as_ref().map(|rule| rule.stored(start.is_day(), zone.is_none(), in_force)),
        also: list(&timing.also, &|date| Moment::Wall(date.and_time(start.wall(in_force).time())))?,
        except: list(&timing.except, &Moment::Day)?,
    };
    if let Some(rule) = rule {
        let first = start.wall(in_force);
        rule.times(first, first)?.next().ok_or("its repeat rule matches no date")?;
    }
    Ok(tidy)
}

/// Like [`tidy_timing`], and moves the start on to the rule's first match: "weekdays at 8", said on a Saturday.
pub fn align_timing(timing: &Timing, local: Tz) -> Result<Timing, String> {
    let tidy = tidy_timing(timing, local)?;
    let series = Series::new(&tidy, local)?;
    let Some(rule) = &series.rule else { return Ok(tidy) };
    let is_in_time = |first: &NaiveDateTime| rule.last(series.zone).is_none_or(|last| *first <= last);
    let first = rule.times(series.first, series.first)?.next().filter(is_in_time);
    Ok(Timing { start: series.stored(first.ok_or("its repeat rule ends before it starts")?), ..tidy })
}

impl Series {
    pub fn new(timing: &Timing, local: Tz) -> Result<Self, String> {
        let zone = zone_of(timing)?.unwrap_or(local);
        let start = Moment::parse(&timing.start)?;
        let moments = |texts: &[String]| texts.iter().map(|text| Moment::parse(text)).collect::<Result<Vec<_>, _>>();
        let mut listed: Vec<_> = moments(&timing.also)?.into_iter().chain([start]).map(|m| m.wall(zone)).collect();
        listed.sort();
        let (days, times): (Vec<_>, Vec<_>) = moments(&timing.except)?.into_iter().partition(|m| m.is_day());
        Ok(Self {
            first: start.wall(zone),
            all_day: start.is_day(),
            zone,
            rule: rule_of(timing)?,
            listed,
            except_times: times.into_iter().map(|time| time.wall(zone)).collect(),
            except_days: days.into_iter().map(|day| day.wall(zone).date()).collect(),
        })
    }

    /// The starts later than `after`, in order, each instant once.
    pub fn after(&self, after: Millis) -> impl Iterator<Item = Start> + '_ {
        let from = wall(after, self.zone) - TimeDelta::days(1);
        let mut repeated = self
            .rule
            .iter()
            .flat_map(move |rule| {
                let last = rule.last(self.zone).unwrap_or(NaiveDateTime::MAX);
                let times = (from <= last).then(|| rule.times(self.first, from).ok()).flatten();
                times.into_iter().flatten().take_while(move |time| *time <= last)
            })
            .peekable();
        let mut listed = self.listed.iter().copied().peekable();
        let merged = std::iter::from_fn(move || {
            let next_repeat = repeated.peek().copied();
            listed.next_if(|time| next_repeat.is_none_or(|repeat| *time <= repeat)).or_else(|| repeated.next())
        });
        let mut latest = after;
        merged
            .filter(move |time| *time >= from)
            .filter(|time| !self.except_times.contains(time) && !self.except_days.contains(&time.date()))
            .map(|time| Start { wall: time, at: instant(time, self.zone) })
            .filter(move |start| {
                let is_new = start.at > latest;
                latest = latest.max(start.at);
                is_new
            })
    }

    pub fn zone(&self) -> Tz {
        self.zone
    }

    /// No start is earlier than the first of these, or later than the second.
    pub fn bounds(&self) -> (Millis, Option<Millis>) {
        let listed = || self.listed.iter().copied();
        let last = self.rule.as_ref().map_or(Some(self.first), |rule| rule.last(self.zone));
        let at = |time| instant(time, self.zone);
        (at(listed().fold(self.first, Ord::min)), last.map(|last| at(listed().fold(last, Ord::max))))
    }

    pub fn time_of_day(&self) -> NaiveTime {
        self.first.time()
    }

    pub fn next(&self, after: Millis) -> Option<Millis> {
        self.after(after).next().map(|start| start.at)
    }

    /// The last start from `earliest` to `now`, which stands for all that were missed.
    pub fn latest(&self, earliest: Millis, now: Millis) -> Option<Millis> {
        let last_after = |after| self.after(after).map(|start| start.at).take_while(|at| *at <= now).last();
        last_after((now - DAY_MS).max(earliest - 1)).or_else(|| last_after(earliest - 1))
    }

    pub(crate) fn stored(&self, time: NaiveDateTime) -> String {
        if self.all_day { Moment::Day(time.date()) } else { Moment::Wall(time) }.stored(self.zone)
    }
}
