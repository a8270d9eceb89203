//! Figures and links in a summary that its sources do not contain.

mod cues;
mod scan;

use std::collections::HashSet;

use scan::{Figure, Reading, Unit};

use crate::address;

/// A figure that is said to be rough may still be off by no more than this share.
const ROUGHEST: f64 = 0.25;

/// The figures and links in `reply` that no source contains, as `reply` writes them.
///
/// A figure is found if some source's figure rounds to it, in any notation of English or Chinese.
pub fn unverified(reply: &str, sources: &[&str]) -> Vec<String> {
    let mut missing = Vec::new();
    let links = address::links(reply);
    if !links.is_empty() {
        let identity = |link: &str| address::parse(link).ok().map(|url| address::identity(&url));
        let known: HashSet<String> = sources
            .iter()
            .flat_map(|source| address::links(source).into_iter().filter_map(move |link| identity(&source[link])))
            .collect();
        let is_known = |link: &str| {
            identity(link).is_some_and(|link| known.contains(&link))
                || address::parse(link).is_ok_and(|url| sources.iter().any(|source| address::mentioned(&url, source)))
        };
        missing.extend(links.into_iter().map(|link| &reply[link]).filter(|link| !is_known(link)).map(str::to_owned));
    }
    if has_figures(reply) {
        let known: Vec<Figures> = sources.iter().map(|source| Figures::of(source)).collect();
        missing.extend(absent(reply, &known.iter().collect::<Vec<_>>()));
    }
    let mut seen = HashSet::new();
    missing.retain(|item| seen.insert(item.clone()));
    missing
}

fn has_figures(text: &str) -> bool {
    scan::figures(text).iter().any(|figure| figure.is_claim)
}

/// The figures that `text` states and none of `known` contains.
pub(crate) fn absent(text: &str, known: &[&Figures]) -> Vec<String> {
    let claims = scan::figures(text).into_iter().filter(|figure| figure.is_claim);
    claims.filter(|claim| !known.iter().any(|figures| figures.contain(claim))).map(|claim| claim.text).collect()
}

/// Every figure of one source, in order of size.
pub(crate) struct Figures(Vec<Reading>);

impl Figures {
    pub(crate) fn of(text: &str) -> Self {
        let mut readings: Vec<Reading> = scan::figures(text).into_iter().flat_map(|figure| figure.readings).collect();
        readings.sort_by(|a, b| a.value.total_cmp(&b.value));
        Self(readings)
    }

    fn contain(&self, claim: &Figure) -> bool {
        claim.readings.iter().any(|reading| {
            let slack = if claim.is_rough { reading.rough_step.min(reading.value * ROUGHEST) } else { 0.0 };
            let slack = slack.max(reading.step / 2.0);
            let has = |scale: f64, accepts: fn(&Reading) -> bool| {
                self.near(reading.value / scale, slack / scale).any(accepts)
            };
            match reading.unit {
                // A table may have its unit in the heading, and a share may be written as a fraction.
                Unit::Percent => {
                    has(1.0, |known| known.unit != Unit::Plain)
                        || has(100.0, |known| known.unit != Unit::Percent && known.step < 1.0)
                }
                _ => {
                    // "12 points" may come from "12%", and "0.12" too.
                    has(1.0, |_| true)
                        || reading.value < 1.0 && has(0.01, |known| known.unit == Unit::Percent)
                        || reading.scale > 1.0 && has(reading.scale, |known| known.unit == Unit::Cell)
                }
            }
        })
    }

    fn near(&self, value: f64, slack: f64) -> impl Iterator<Item = &Reading> {
        let slack = slack + value * 1e-12;
        let first = self.0.partition_point(|known| known.value < value - slack);
        self.0[first..].iter().take_while(move |known| known.value <= value + slack)
    }
}
