//! Numbers that are written in words, in English and Chinese.

const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const ORDINALS: [&str; 12] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth",
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What may follow a number to multiply it, longest first.
pub const SCALES: [(&str, f64); 20] = [
    ("thousand", 1e3),
    ("trillion", 1e12),
    ("million", 1e6),
    ("billion", 1e9),
    ("hundred", 1e2),
    ("mln", 1e6),
    ("bn", 1e9),
    ("mn", 1e6),
    ("tn", 1e12),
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
    ("千", 1e3),
];
/// These may as well be metres, bytes or tonnes.
pub const DOUBTFUL_SCALES: [(&str, f64); 5] = [("k", 1e3), ("m", 1e6), ("b", 1e9), ("t", 1e12), ("w", 1e4)];
/// Units that only look like a scale.
pub const NOT_SCALES: [&str; 5] = ["千米", "千克", "千瓦", "千卡", "千赫"];

/// The value of one English number word below a hundred.
pub fn english(word: &str) -> Option<f64> {
    let small = SMALL.iter().position(|name| *name == word);
    small.or_else(|| Some(20 + 10 * TENS.iter().position(|name| *name == word)?)).map(|value| value as f64)
}

/// A number that a word implies, and that a summary may give in digits: `March` for `3月`, `second` for `2nd`.
pub fn implied(word: &str) -> Option<f64> {
    match word {
        "double" | "doubled" | "twice" | "both" => Some(2.0),
        "triple" | "tripled" => Some(3.0),
        "decade" => Some(10.0),
        "dozen" => Some(12.0),
        _ => ordinal(word).or_else(|| month(word).map(f64::from)),
    }
}

pub fn ordinal(word: &str) -> Option<f64> {
    ORDINALS.iter().position(|name| *name == word).map(|index| index as f64 + 1.0)
}

/// The number of the month that a lower-case word names, or begins with three letters or more.
pub fn month(word: &str) -> Option<u32> {
    (1..).zip(MONTHS).find_map(|(number, name)| (word.len() >= 3 && name.starts_with(word)).then_some(number))
}

/// A percentage that a word implies.
pub fn share(word: &str) -> Option<f64> {
    [
        ("half", 50.0),
        ("third", 100.0 / 3.0),
        ("thirds", 200.0 / 3.0),
        ("quarter", 25.0),
        ("quarters", 75.0),
        ("fifth", 20.0),
    ]
    .into_iter()
    .find_map(|(name, share)| (name == word).then_some(share))
}

fn chinese_digit(c: char) -> Option<f64> {
    let c = match c {
        '〇' => '零',
        '两' | '兩' => '二',
        other => other,
    };
    "零一二三四五六七八九".chars().position(|digit| digit == c).map(|digit| digit as f64)
}

/// Reads a Chinese numeral at the start of `text`: its value, the place of its last digit, and its length.
pub fn chinese(text: &[char]) -> Option<(f64, f64, usize)> {
    let (mut total, mut section, mut digits, mut place) = (0.0, 0.0, 0.0, 1.0);
    let (mut fraction, mut last_unit, mut length) = (None, None, 0);
    for (index, &c) in text.iter().enumerate().take(24) {
        if let Some(digit) = chinese_digit(c) {
            if let Some(fraction) = &mut fraction {
                *fraction /= 10.0;
                digits += digit * *fraction;
            } else {
                digits = digits * 10.0 + digit;
            }
            place = fraction.unwrap_or(1.0);
            last_unit = last_unit.filter(|_| digit > 0.0 && fraction.is_none());
        } else if c == '点' && index > 0 && text.get(index + 1).is_some_and(|&next| chinese_digit(next).is_some()) {
            fraction = Some(1.0);
        } else {
            let unit = match c {
                '十' => 1e1,
                '百' if index > 0 && text.get(index + 1) != Some(&'分') => 1e2,
                '千' if index > 0
                    && !NOT_SCALES.iter().any(|unit| unit.chars().nth(1).as_ref() == text.get(index + 1)) =>
                {
                    1e3
                }
                '万' | '萬' if index > 0 => 1e4,
                '亿' | '億' if index > 0 => 1e8,
                _ => break,
            };
            if unit < 1e4 {
                section += if digits == 0.0 { unit } else { digits * unit };
            } else if total < unit {
                total = (total + std::mem::take(&mut section) + digits) * unit;
            } else {
                total += (std::mem::take(&mut section) + digits) * unit;
            }
            (digits, fraction, last_unit, place) = (0.0, None, Some(unit), place * unit);
        }
        length = index + 1;
    }
    // In speech the last unit is left out: 三万五 is 35,000.
    let implied_place = last_unit.filter(|_| digits > 0.0).map_or(1.0, |unit| unit / 10.0);
    (length > 0).then_some((total + section + digits * implied_place, place * implied_place, length))
}

/// Chinese characters and Japanese kana: the scripts that set no spaces, and count each character as a word.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3005}' | '\u{3007}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
