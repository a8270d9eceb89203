//! Checks that a translation keeps its source's figures, in whatever notation its language uses.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::tags::{pattern, strip};

static FIGURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,'’][0-9]+| [0-9]{3}(?-u:\b))*"));
static CHINESE_NUMERAL: LazyLock<Regex> = LazyLock::new(|| pattern("[〇零一二两兩三四五六七八九十百千万萬亿億]+"));

/// Words that multiply the figure before them, by how they begin. Longer beginnings come first.
const MULTIPLES: &[(&str, f64)] = &[
    ("万亿", 1e12),
    ("千亿", 1e11),
    ("百亿", 1e10),
    ("十亿", 1e9),
    ("千万", 1e7),
    ("百万", 1e6),
    ("亿", 1e8),
    ("億", 1e8),
    ("万", 1e4),
    ("萬", 1e4),
    ("만", 1e4),
    ("억", 1e8),
    ("조", 1e12),
    ("兆", 1e12),
    ("千", 1e3),
    ("thousand", 1e3),
    ("trillion", 1e12),
    ("billion", 1e9),
    ("milliard", 1e9),
    ("miliard", 1e9),
    ("miljard", 1e9),
    ("bilh", 1e9),
    ("mil millones", 1e9),
    ("mrd", 1e9),
    ("млрд", 1e9),
    ("миллиард", 1e9),
    ("million", 1e6),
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
/// These may be units instead, as in 5m of cable.
const ABBREVIATIONS: &[(&str, f64)] =
    &[("k", 1e3), ("m", 1e6), ("mn", 1e6), ("b", 1e9), ("bn", 1e9), ("t", 1e12), ("tn", 1e12)];
/// Each group's words stand for 0, 1, 2 and so on.
const COUNTING: &[&str] = &[
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty",
    "- first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "- january february march april may june july august september october november december",
    "- jan feb mar apr may jun jul aug sep oct nov dec",
    "- a both - - - - - - sept decade - dozen",
    "- an twice triple",
    "- once double tripled",
    "- single doubled",
];
const TENS: &str = "- - twenty thirty forty fifty sixty seventy eighty ninety hundred";

struct Figure {
    written: String,
    /// Every value that it could stand for.
    values: Vec<f64>,
    /// The same, before any word multiplies it.
    bare: Vec<f64>,
    /// The numbers in it, in case it is a date or a list such as 31.01.2024.
    parts: Vec<f64>,
}

fn figures(text: &str) -> Vec<Figure> {
    let figure = |found: regex::Match| {
        let (written, after) = (found.as_str(), text[found.end()..].trim_start_matches([' ', '-', '多', '余']));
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

        let word = after.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_unit =
            ["千克", "千米", "千瓦", "千卡", "兆瓦", "兆字节", "兆赫"].iter().any(|unit| after.starts_with(unit));
        let multiples = match MULTIPLES.iter().find(|(start, _)| after.starts_with(start) && !is_unit) {
            Some((_, multiple)) => vec![*multiple],
            None => {
                ABBREVIATIONS.iter().filter(|(short, _)| *short == word).map(|short| short.1).chain([1.0]).collect()
            }
        };
        let mut values: Vec<f64> =
            multiples.iter().flat_map(|multiple| bare.iter().map(move |value| value * multiple)).collect();
        if after.starts_with('折') {
            values.extend(bare.iter().map(|tenths| 100.0 - if *tenths < 10.0 { tenths * 10.0 } else { *tenths }));
        }
        let is_time = ["pm", "p.m", ":"].iter().any(|mark| after.starts_with(mark));
        values.extend(bare.iter().filter(|hour| is_time && **hour <= 24.0).map(|hour| (hour + 12.0) % 24.0));
        let is_list = bare.is_empty() || written.contains(' ');
        let parts = groups.iter().filter(|_| is_list).filter_map(|group| group.parse().ok()).collect();
        Figure { written: written.to_owned(), values, bare, parts }
    };
    FIGURE.find_iter(text).map(figure).collect()
}

/// The numbers that a text spells out, in English or Chinese.
fn spelt(text: &str) -> Vec<f64> {
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let place = |list: &str, word: &str| list.split(' ').position(|known| known == word).map(|place| place as f64);
    let mut values = Vec::new();
    for (index, word) in words.iter().enumerate() {
        values.extend(COUNTING.iter().filter_map(|list| place(list, word)));
        let units = words.get(index + 1).and_then(|next| place(COUNTING[0], next).or_else(|| place(COUNTING[1], next)));
        values.extend(place(TENS, word).into_iter().flat_map(|tens| [tens * 10.0, tens * 10.0 + units.unwrap_or(0.0)]));
    }
    // After digits, 万 multiplies them and is no number of its own.
    let stands_alone =
        |found: &regex::Match| !text[..found.start()].trim_end().ends_with(|letter: char| letter.is_ascii_digit());
    for found in CHINESE_NUMERAL.find_iter(text).filter(stands_alone) {
        let value = chinese_value(found.as_str());
        values.push(value);
        values.extend(
            text[found.end()..].starts_with('折').then_some(100.0 - if value < 10.0 { value * 10.0 } else { value }),
        );
    }
    values
}

pub fn chinese_value(numeral: &str) -> f64 {
    let (mut total, mut section, mut digits) = (0.0, 0.0, 0.0f64);
    for letter in numeral.chars() {
        match letter {
            '十' | '百' | '千' => {
                (section, digits) = (
                    section
                        + digits.max(1.0)
                            * if letter == '十' {
                                10.0
                            } else if letter == '百' {
                                100.0
                            } else {
                                1000.0
                            },
                    0.0,
                )
            }
            '万' | '萬' => (total, section, digits) = (total + (section + digits).max(1.0) * 1e4, 0.0, 0.0),
            '亿' | '億' => (total, section, digits) = ((total + section + digits).max(1.0) * 1e8, 0.0, 0.0),
            '两' | '兩' => digits = 2.0,
            _ => {
                digits =
                    digits * 10.0 + "〇一二三四五六七八九".chars().position(|digit| digit == letter).unwrap_or(0) as f64
            }
        }
    }
    total + section + digits
}

/// The source's figures, as written, that the translation lacks.
///
/// In a language other than English or Chinese, words for numbers are unknown here. There a month or a count up to
/// twelve may be spelt out, and a figure may keep its digits under an unknown word for millions.
pub fn missing(source: &str, translation: &str, knows_words: bool) -> Vec<String> {
    let [source, translation] = [source, translation].map(|text| strip(text).nfkc().collect::<String>().to_lowercase());
    let (own, translated) = (figures(&source), figures(&translation));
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
