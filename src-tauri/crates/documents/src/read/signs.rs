//! Characters whose meaning is in their formatting. Read plainly, 10⁶ would be 106 and 5 µg would be 5 g.

const LEVEL: &str = "0123456789+-−";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋";

fn swapped(letter: char, from: &str, to: &str) -> char {
    from.chars().zip(to.chars()).find(|(known, _)| *known == letter).map_or(letter, |(_, other)| other)
}

pub fn raised(text: &str) -> String {
    text.chars().map(|letter| swapped(letter, LEVEL, RAISED)).collect()
}

pub fn lowered(text: &str) -> String {
    text.chars().map(|letter| swapped(letter, LEVEL, LOWERED)).collect()
}

/// The letter as the file holds it, so that an edit can quote what was read.
pub fn level(letter: char) -> char {
    if letter.is_ascii() { letter } else { swapped(swapped(letter, RAISED, LEVEL), LOWERED, LEVEL) }
}

/// What the Symbol font shows for a code such as `F06D`.
pub fn symbol(code: &str) -> Option<char> {
    let code = char::from(u16::from_str_radix(code, 16).ok()? as u8);
    let shown = swapped(
        code,
        "abcdefghijklmnpqrstuwxyzDFGLPSW-\u{a3}\u{a5}\u{ae}\u{b3}\u{b4}\u{b7}\u{b8}\u{b9}\u{bb}\u{d6}",
        "αβχδεφγηιϕκλµνπθρστυωξψζΔΦΓΛΠΣΩ−≤∞→≥×•÷≠≈√",
    );
    (shown != code || "°±%<>=+".contains(code)).then_some(shown)
}
