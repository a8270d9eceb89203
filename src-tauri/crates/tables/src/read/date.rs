//! Dates as people write them, rewritten as SQLite and sorting want them.

use chrono::{Duration, NaiveDate, NaiveTime};
use serde::Deserialize;

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Dmy,
    Mdy,
}

/// What a cell says under each order, in ISO form. The two are equal unless it is spelt like 01/02/2024.
pub struct Date {
    pub day_first: Option<String>,
    pub month_first: Option<String>,
}

impl Date {
    pub fn under(&self, order: Order) -> Option<&String> {
        if order == Order::Dmy { self.day_first.as_ref() } else { self.month_first.as_ref() }
    }
}

pub fn parse(cell: &str) -> Option<Date> {
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    let (day, time) = split_time(cell)?;
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in day.split([' ', '-', '/', '.', ',', '年', '月', '日', '号']).filter(|word| !word.is_empty()) {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        if digits.len() <= 4 && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            numbers.push((digits.parse::<u32>().ok()?, digits.len()));
            continue;
        }
        let word = word.to_ascii_lowercase();
        if let Some(named) = retinue_numerals::month(&word).filter(|_| month.is_none()) {
            month = Some(named);
        } else if !WEEKDAYS.iter().any(|name| word.len() >= 3 && name.starts_with(&word)) {
            return None;
        }
    }

    let iso = |(year, digits): (u32, usize), month: u32, day: u32| {
        let year = match (year, digits) {
            (..50, 2) => year + 2000,
            (_, 2) => year + 1900,
            (1500..2300, 4) => year,
            _ => return None,
        };
        NaiveDate::from_ymd_opt(year as i32, month, day).map(|date| format!("{date}{time}"))
    };
    let is_numeric_only = !day.contains(['/', '-', '.', '年']);
    let certain = match (numbers.as_slice(), month) {
        (_, None) if is_numeric_only => None,
        (&[year @ (_, 4), (month, ..=2), (day, ..=2)], None) => iso(year, month, day),
        (&[year @ (_, 4), (day, ..=2)] | &[(day, ..=2), year], Some(month)) => iso(year, month, day),
        // With points the day comes first everywhere. Unpadded, 1.2.10 is a version.
        (&[(date, ..=2), (month, ..=2), year @ (_, 4)] | &[(date, 2), (month, 2), year], None) if day.contains('.') => {
            iso(year, month, date)
        }
        (&[(first, ..=2), (second, ..=2), year], None) if !day.contains('.') => {
            let date = Date { day_first: iso(year, second, first), month_first: iso(year, first, second) };
            return (date.day_first.is_some() || date.month_first.is_some()).then_some(date);
        }
        (&[year @ (_, 4), (month, ..=2)] | &[(month, ..=2), year @ (_, 4)], None) if !day.contains('.') => {
            month_only(iso(year, month, 1))
        }
        (&[year @ (_, 4)], Some(month)) => month_only(iso(year, month, 1)),
        _ => None,
    }?;
    Some(Date { day_first: Some(certain.clone()), month_first: Some(certain) })
}

fn month_only(date: Option<String>) -> Option<String> {
    date.map(|date| date[..7].to_owned())
}

/// The day's part, and the time as ` HH:MM:SS` with any fraction and zone. Midnight with no zone is left out.
fn split_time(cell: &str) -> Option<(&str, String)> {
    let Some(colon) = cell.find(':') else { return Some((cell, String::new())) };
    let (day, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
    let time = time[1..].trim_end_matches(" UTC").to_ascii_uppercase();
    let (clock, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let clock = formats.iter().find_map(|format| NaiveTime::parse_from_str(clock.trim(), format).ok())?;
    let zone = match zone.as_bytes() {
        [] | [b'Z'] => String::new(),
        [_, _, _] if zone.is_ascii() => format!("{zone}:00"),
        [_, _, _, _, _] if zone.is_ascii() => format!("{}:{}", &zone[..3], &zone[3..]),
        [_, _, _, b':', _, _] => zone.to_owned(),
        _ => return None,
    };
    Some((day, if clock == NaiveTime::MIN && zone.is_empty() { zone } else { format!(" {clock}{zone}") }))
}

/// In a column that is named as dates: 20240131, or a spreadsheet's count of days.
pub fn from_number(number: f64) -> Option<String> {
    let whole = number as u32;
    match whole {
        19_000_101..=21_991_231 => {
            NaiveDate::from_ymd_opt(whole as i32 / 10_000, whole / 100 % 100, whole % 100).map(|date| date.to_string())
        }
        20_000..=60_000 => {
            let moment = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN)
                + Duration::seconds((number * 86_400.0).round() as i64);
            Some(moment.to_string().trim_end_matches(" 00:00:00").to_owned())
        }
        _ => None,
    }
}
