//! Numbers as people write them.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

const CURRENCIES: &[&str] = &[
    "US$", "HK$", "NT$", "R$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₽", "USD", "EUR", "GBP", "CNY", "RMB", "JPY",
    "CHF",
];
const UNITS: &[&str] = &[
    "%", "元", "円", "kr", "zł", "kg", "g", "mg", "t", "lb", "lbs", "km", "m", "cm", "mm", "m2", "ml", "l", "L", "h",
    "min", "s", "ms", "kWh", "pcs", "°C", "°F", "个", "件", "人", "次", "天", "公斤", "吨", "米", "公里", "小时",
    "分钟", "美元",
];
/// A double holds this many digits exactly. Anything longer is an id.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Mark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Bare(f64),
    /// Its spelling shows which mark the writer uses for decimals.
    Shows(f64, Mark),
    /// Such as 1,234: this value if the mark is the decimal one, else a thousand times as much.
    Either(f64, Mark),
    /// Digits that name something: they have a leading zero, or are too many to count with.
    Code,
}

impl Reading {
    pub fn value(self, decimal: Mark) -> Option<f64> {
        match self {
            Self::Either(value, mark) if mark != decimal => Some(round_off(value * 1000.0)),
            Self::Bare(value) | Self::Shows(value, _) | Self::Either(value, _) => Some(value),
            Self::Code => None,
        }
    }

    fn times(self, factor: f64) -> Self {
        let scale = |value: f64| if factor.abs() == 1.0 { value * factor } else { round_off(value * factor) };
        match self {
            Self::Bare(value) => Self::Bare(scale(value)),
            Self::Shows(value, mark) => Self::Shows(scale(value), mark),
            Self::Either(value, mark) => Self::Either(scale(value), mark),
            Self::Code => Self::Code,
        }
    }
}

/// Drops the noise that binary fractions leave past the fifteenth digit.
pub fn round_off(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }
}

/// Whether a cell among numbers or dates says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: &[&str] = &[
        "", "-", "--", "–", "—", "/", "?", ".", "..", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "\\n", "无",
        "暂无",
    ];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
        || (cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A"))
}

pub fn is_unit(text: &str) -> bool {
    CURRENCIES.contains(&text) || UNITS.contains(&text)
}

/// A cell's number, and the unit that is written beside it.
#[inline]
pub fn parse(cell: &str) -> Option<(Reading, Option<String>)> {
    plain(cell).map(|reading| (reading, None)).or_else(|| dressed(cell))
}

/// Digits with at most a minus and one mark: nearly every cell, so it allocates nothing.
#[inline]
pub fn plain(cell: &str) -> Option<Reading> {
    let (sign, digits) = cell.strip_prefix('-').map_or((1.0, cell), |digits| (-1.0, digits));
    let (mut mantissa, mut mark) = (0u64, None);
    for (index, byte) in digits.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            b'.' if mark.is_none() => mark = Some((index, Mark::Point)),
            b',' if mark.is_none() => mark = Some((index, Mark::Comma)),
            _ => return None,
        }
    }
    let starts_with_zero = digits.starts_with('0');
    let Some((whole_digits, mark)) = mark else {
        let is_code = digits.len() > EXACT_DIGITS || (starts_with_zero && digits.len() > 1);
        return (!digits.is_empty()).then_some(if is_code {
            Reading::Code
        } else {
            Reading::Bare(sign * mantissa as f64)
        });
    };
    let decimals = digits.len() - whole_digits - 1;
    let value = match (decimals, digits.len()) {
        (0, _) => return None,
        (_, ..=16) => sign * mantissa as f64 / 10u64.pow(decimals as u32) as f64,
        _ => cell.replace(',', ".").parse().ok()?,
    };
    let could_group = decimals == 3 && (1..=3).contains(&whole_digits) && !starts_with_zero;
    Some(if could_group { Reading::Either(value, mark) } else { Reading::Shows(value, mark) })
}

/// Signs, brackets, currencies, units, exponents and grouped thousands.
fn dressed(cell: &str) -> Option<(Reading, Option<String>)> {
    if cell.len() > 48 || !cell.contains(char::is_numeric) {
        return None;
    }
    let text =
        if cell.is_ascii() { cell.to_owned() } else { cell.nfkc().collect::<String>().replace(['−', '–'], "-") };
    let first = text.find(|letter: char| letter.is_ascii_digit())?;
    let first = if text[..first].ends_with('.') { first - 1 } else { first };
    let last = text.strip_suffix("m2").unwrap_or(&text).rfind(|letter: char| letter.is_ascii_digit())?;
    let (before, digits, after) = (&text[..first], &text[first..=last], &text[last + 1..]);
    if (before == "+" && digits.len() >= 10 && !digits.contains(['.', ',']))
        || (before, after) == ("=\"", "\"")
        || (before, after) == ("'", "")
    {
        return Some((Reading::Code, None));
    }

    let brackets = before.contains('(') && after.contains(')');
    let negative = brackets || before.contains('-') || after.ends_with('-');
    let undress = |side: &'_ str| {
        side.trim_matches(|letter| matches!(letter, ' ' | '-' | '+') || (brackets && matches!(letter, '(' | ')')))
            .to_owned()
    };
    if after.ends_with('+') {
        return None;
    }
    let (currency, suffix) = (undress(before), undress(after));
    let multiples = [("万亿", 1e12), ("亿", 1e8), ("万", 1e4), ("", 1.0)];
    let (unit, multiple) =
        multiples.into_iter().find_map(|(word, multiple)| Some((suffix.strip_prefix(word)?, multiple)))?;
    let is_word =
        after.starts_with(' ') && unit.len() <= 12 && unit.chars().all(|letter| letter.is_lowercase() || letter == '/');
    let unit = match (currency.as_str(), unit) {
        ("", "") => None,
        (currency, "" | "元") if CURRENCIES.contains(&currency) => Some(currency),
        ("", unit) if is_unit(unit) || is_word => Some(unit),
        _ => return None,
    };

    let reading = match plain(digits).or_else(|| exponent(digits)).or_else(|| grouped(digits))? {
        Reading::Code => return None,
        reading @ Reading::Either(..) if matches!(unit, Some("$" | "£" | "¥" | "元")) || multiple > 1.0 => {
            Reading::Shows(reading.value(Mark::Point)?, Mark::Point)
        }
        reading => reading,
    };
    let factor = multiple * if unit == Some("%") { 0.01 } else { 1.0 } * if negative { -1.0 } else { 1.0 };
    Some((reading.times(factor), unit.map(|unit| if unit == "元" { "¥" } else { unit }.to_owned())))
}

/// 12E3 is more often a part number than twelve thousand, so an exponent needs a sign or a fraction.
fn exponent(digits: &str) -> Option<Reading> {
    let is_one = digits.contains(['e', 'E']) && digits.contains(['.', ',', '+', '-']);
    digits.replace(',', ".").parse().ok().filter(|value: &f64| is_one && value.is_finite()).map(Reading::Bare)
}

fn grouped(digits: &str) -> Option<Reading> {
    let between = digits.chars().find(|letter| !letter.is_ascii_digit()).filter(|letter| ",. '’".contains(*letter))?;
    let (whole, fraction) = digits
        .split_at(digits.rfind(|letter| letter != between && matches!(letter, '.' | ',')).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole.split(between).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    // In India the groups before the last have two digits.
    let is_even =
        middle.iter().all(|group| group.len() == 3) || (between == ',' && middle.iter().all(|group| group.len() == 2));
    if !(is_even && (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3) {
        return None;
    }
    let joined = groups.concat() + &fraction.replace(',', ".");
    let value = joined.parse().ok().filter(|_| joined.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))?;
    Some(match (between, fraction.chars().next()) {
        (',', _) | (_, Some('.')) => Reading::Shows(value, Mark::Point),
        ('.', _) | (_, Some(',')) => Reading::Shows(value, Mark::Comma),
        _ => Reading::Bare(value),
    })
}
