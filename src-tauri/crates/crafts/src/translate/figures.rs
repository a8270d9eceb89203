//! Checks that a translation keeps its source's figures, in whatever notation its language uses.

use std::sync::LazyLock;

use regex::Regex;
use retinue_numerals as numerals;
use unicode_normalization::UnicodeNormalization;

use super::tags::{pattern, strip};

static FIGURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,'’][0-9]+| [0-9]{3}(?-u:\b))*"));
static GROUPED: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9０-９](?:，[0-9０-９]{3})+(?:[^0-9０-９]|$)"));
static CENTURY: LazyLock<Regex> = LazyLock::new(|| pattern("([1-9][0-9]) ?世[纪紀] ?([0-9]0 ?年代)"));
/// Such as the start of 1億2000万, which is 12000万.
static COMPOUND: LazyLock<Regex> =
    LazyLock::new(|| pattern("([0-9]+)(?:[億亿万萬]|[억만] ?)([0-9],[0-9]{3}|[0-9]{3,4})"));
static CHINESE_NUMERAL: LazyLock<Regex> = LazyLock::new(|| pattern("[〇零一二两兩三四五六七八九十百千万萬亿億]+"));

/// Words of other languages that multiply the figure before them, by how they begin.
const FOREIGN_SCALES: &[(&str, f64)] = &[
    ("萬億", 1e12),
    ("千億", 1e11),
    ("百億", 1e10),
    ("十億", 1e9),
    ("千萬", 1e7),
    ("百萬", 1e6),
    ("billionen", 1e12),
    ("만", 1e4),
    ("억", 1e8),
    ("조", 1e12),
    ("兆", 1e12),
    ("milliard", 1e9),
    ("miliard", 1e9),
    ("miljard", 1e9),
    ("bilh", 1e9),
    ("mil millones", 1e9),
    ("mrd", 1e9),
    ("млрд", 1e9),
    ("миллиард", 1e9),
    ("millon", 1e6),
    ("millón", 1e6),
    ("milion", 1e6),
    ("miljo", 1e6),
    ("milh", 1e6),
    ("mio", 1e6),
    ("млн", 1e6),
    ("миллион", 1e6),
    ("тыс", 1e3),
];
/// What may stand between a figure and the hyphen of its range.
const RANGE_UNITS: [char; 13] = [' ', '%', '年', '月', '日', '号', '元', '万', '亿', '岁', '天', '个', '人'];
const NOT_FOREIGN_SCALES: [&str; 3] = ["兆瓦", "兆字节", "兆赫"];

struct Figure {
    written: String,
    /// Every value that it could stand for.
    values: Vec<f64>,
    /// The same, before any word multiplies it.
    bare: Vec<f64>,
    /// The numbers in it, in case it is a date or a list such as 31.01.2024.
    parts: Vec<f64>,
    is_negative: bool,
    is_percent: bool,
}

fn figures(text: &str) -> Vec<Figure> {
    let figure = |found: regex::Match| {
        let (written, after) = (found.as_str(), text[found.end()..].trim_start_matches([' ', '-', '多', '余']));
        // 제3조 is Article 3, not three trillion.
        let is_article = |lead: &str| {
            lead.ends_with('제') || lead.strip_suffix("제 ").is_some_and(|lead| !lead.ends_with(char::is_alphabetic))
        };
        let after = if after.starts_with('조') && is_article(&text[..found.start()]) { "" } else { after };
        let groups: Vec<&str> = written.split(|letter: char| !letter.is_ascii_digit()).collect();
        let is_grouping = |groups: &[&str]| {
            groups.len() == 1
                || (groups[0].len() <= 3
                    && !groups[0].starts_with('0')
                    && groups[1..].iter().all(|group| matches!(group.len(), 2 | 3))
                    && groups[groups.len() - 1].len() == 3)
        };
        let (last, leading) = groups.split_last().unwrap_or((&"", &[]));
        let whole = is_grouping(&groups).then(|| groups.concat());
        let decimal = (!leading.is_empty() && is_grouping(leading)).then(|| format!("{}.{last}", leading.concat()));
        let bare: Vec<f64> = whole.into_iter().chain(decimal).filter_map(|digits| digits.parse().ok()).collect();

        let mut values: Vec<f64> =
            multiples(after).iter().flat_map(|multiple| bare.iter().map(move |value| value * multiple)).collect();
        if after.starts_with('折') {
            values.extend(bare.iter().copied().map(discount));
        }
        if after.starts_with("年代") {
            values.extend(bare.iter().flat_map(|decade| [1900.0 + decade, 2000.0 + decade, decade % 100.0]));
        }
        let is_time = ["pm", "p.m", ":"].iter().any(|mark| after.starts_with(mark));
        values.extend(bare.iter().filter(|hour| is_time && **hour <= 24.0).map(|hour| (hour + 12.0) % 24.0));
        let is_list = bare.is_empty() || written.contains(' ');
        let parts = groups.iter().filter(|_| is_list).filter_map(|group| group.parse().ok()).collect();
        // A hyphen that joins words or figures is no sign.
        let is_negative =
            text[..found.start()].trim_end_matches(['$', '€', '£', '¥']).strip_suffix(['-', '−']).is_some_and(|lead| {
                !lead.trim_end_matches(RANGE_UNITS).ends_with(|c: char| c.is_ascii_digit())
                    && !lead.ends_with(|c: char| c.is_ascii_alphabetic())
            });
        let is_percent = after.trim_start().starts_with('%');
        Figure { written: written.to_owned(), values, bare, parts, is_negative, is_percent }
    };
    FIGURE.find_iter(text).map(figure).collect()
}

/// What the words after a figure may multiply it by.
fn multiples(after: &str) -> Vec<f64> {
    if numerals::NOT_SCALES.iter().chain(&NOT_FOREIGN_SCALES).any(|unit| after.starts_with(unit)) {
        return vec![1.0];
    }
    let word = after.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_abbreviation = |name: &str| name.is_ascii() && name.len() <= 2;
    let scales = || FOREIGN_SCALES.iter().chain(&numerals::SCALES).chain(&numerals::DOUBTFUL_SCALES);
    match scales().find(|(name, _)| after.starts_with(name) && !is_abbreviation(name)) {
        Some((_, multiple)) => vec![*multiple],
        // An abbreviation may be a unit instead, as in 5m of cable.
        None => scales().filter(|(name, _)| *name == word).map(|(_, multiple)| *multiple).chain([1.0]).collect(),
    }
}

/// 八折 and 85折 name what is paid, where English names the percentage off.
fn discount(paid: f64) -> f64 {
    100.0 - if paid < 10.0 { paid * 10.0 } else { paid }
}

/// The numbers that a text spells out, in English or Chinese.
fn spelt(text: &str) -> Vec<f64> {
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let mut values = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        let value = match word {
            "a" | "an" | "once" | "single" => Some(1.0),
            "hundred" => Some(100.0),
            _ => numerals::english(word).or_else(|| numerals::implied(word)),
        };
        let ones = words.get(index + 1).and_then(|next| numerals::english(next).or_else(|| numerals::ordinal(next)));
        values.extend(value);
        values.extend(value.filter(|tens| *tens >= 20.0).zip(ones).map(|(tens, ones)| tens + ones));
    }
    // After digits, 万 multiplies them and is no number of its own.
    let stands_alone =
        |found: &regex::Match| !text[..found.start()].trim_end().ends_with(|letter: char| letter.is_ascii_digit());
    for found in CHINESE_NUMERAL.find_iter(text).filter(stands_alone) {
        let letters: Vec<char> = found.as_str().chars().collect();
        // 百 or 万 with no digit before it is one of them.
        let read = numerals::chinese(&letters).or_else(|| numerals::chinese(&[&['一'], &letters[..]].concat()));
        let value = read.map(|(value, ..)| value);
        values.extend(value);
        values.extend(value.filter(|_| text[found.end()..].starts_with('折')).map(discount));
    }
    values
}

fn plain(text: &str) -> String {
    // A full-width comma parts numbers, unless it groups thousands.
    let text = strip(text);
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let text = GROUPED.replace_all(&text, |found: &regex::Captures| found[0].replace('，', ","));
    let text = text.replace(['，', '、'], ";").nfkc().collect::<String>().to_lowercase();
    let text = CENTURY.replace_all(&text, |found: &regex::Captures| {
        format!("{}{}", found[1].parse::<u8>().unwrap_or(1) - 1, &found[2])
    });
    COMPOUND
        .replace_all(&text, |found: &regex::Captures| format!("{}{:0>4}", &found[1], found[2].replace(',', "")))
        .into_owned()
}

/// What may be wrong with the figures of a translation that lacks none. Each may be right too: a minus may become
/// "fell", and a sentence may be turned round.
pub fn doubt(source: &str, translation: &str) -> Option<String> {
    if let Some(added) = missing(translation, source, false).first() {
        return Some(format!("its source has no figure {added}"));
    }
    let [own, translated] = [source, translation].map(|text| figures(&plain(text)));
    let is_same = |one: &Figure, other: &Figure| one.values.iter().any(|value| other.values.contains(value));
    let has_other_sign = |figure: &&Figure| {
        let mut alike = translated.iter().filter(|other| is_same(figure, other)).peekable();
        alike.peek().is_some() && alike.all(|other| other.is_negative != figure.is_negative)
    };
    if let Some(figure) = own.iter().find(has_other_sign) {
        return Some(format!("the sign of {} has changed", figure.written));
    }
    let [own, translated] = [&own, &translated].map(|all| all.iter().filter(|it| it.is_percent).collect::<Vec<_>>());
    let (one, other) = own.iter().zip(&translated).find(|(one, other)| !is_same(one, other))?;
    (own.len() == translated.len()).then(|| format!("{}% and {}% have changed places", one.written, other.written))
}

/// The source's figures, as written, that the translation lacks.
///
/// In a language other than English or Chinese, words for numbers are unknown here. There a month or a count up to
/// twelve may be spelt out, and a figure may keep its digits under an unknown word for millions.
pub fn missing(source: &str, translation: &str, knows_words: bool) -> Vec<String> {
    let [source, translation] = [source, translation].map(plain);
    let own = figures(&source);
    if own.is_empty() {
        return Vec::new();
    }
    let translated = figures(&translation);
    let mut offered = spelt(&translation);
    offered.extend(translated.iter().flat_map(|figure| figure.values.iter().chain(&figure.parts)));
    let is_offered = |value: &f64| offered.iter().any(|other| (value - other).abs() <= 1e-13 * value.abs());
    let is_sourced = |other: &Figure| {
        own.iter()
            .any(|figure| figure.written == other.written || figure.bare.iter().any(|value| other.bare.contains(value)))
    };
    let has_new_figure = !translated.iter().all(is_sourced);
    let is_kept = |figure: &Figure| {
        let as_list = !figure.parts.is_empty() && figure.parts.iter().all(is_offered);
        let may_be_spelt = !has_new_figure && figure.values.iter().any(|value| value.fract() == 0.0 && *value <= 12.0);
        // Clocks drop the minutes of a full hour.
        figure.written == "00"
            || figure.values.iter().any(is_offered)
            || as_list
            || (!knows_words && (may_be_spelt || figure.bare.iter().any(is_offered)))
    };
    own.iter().filter(|figure| !is_kept(figure)).map(|figure| figure.written.clone()).collect()
}
