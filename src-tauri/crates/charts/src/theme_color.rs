//! An sRGB colour, and the measures that palettes are checked by.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Written and displayed as `#RRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub u32);

impl Color {
    pub const BLACK: Self = Self(0);
    pub const WHITE: Self = Self(0xFF_FF_FF);

    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// `RRGGBB`, as Office files spell it.
    pub fn hex(self) -> String {
        format!("{:06X}", self.0)
    }

    /// This colour moved towards `other` by `share`, from 0 to 1.
    pub fn mix(self, other: Self, share: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        let mixed = pairs.map(|(from, to)| (f64::from(from) * (1.0 - share) + f64::from(to) * share).round() as u32);
        Self(mixed.fold(0, |packed, channel| packed << 8 | channel))
    }

    /// The WCAG 2 contrast ratio, from 1 to 21.
    pub fn contrast(self, other: Self) -> f64 {
        let (one, two) = (self.luminance() + 0.05, other.luminance() + 0.05);
        one.max(two) / one.min(two)
    }

    pub fn is_dark(self) -> bool {
        self.contrast(Self::WHITE) > self.contrast(Self::BLACK)
    }

    /// The nearest shade or tint that reaches `ratio` against `ground`, or black or white if none does.
    pub fn readable_on(self, ground: Self, ratio: f64) -> Self {
        let extreme = if ground.is_dark() { Self::WHITE } else { Self::BLACK };
        let mut steps = (0..100).map(|step| self.mix(extreme, f64::from(step) / 100.0));
        steps.find(|color| color.contrast(ground) >= ratio).unwrap_or(extreme)
    }

    /// How different two colours look: their distance in Oklab, where black to white is 1.
    pub fn distance(self, other: Self) -> f64 {
        self.oklab().iter().zip(other.oklab()).map(|(one, two)| (one - two).powi(2)).sum::<f64>().sqrt()
    }

    /// How far the colour is from grey, up to about 0.3.
    pub fn chroma(self) -> f64 {
        let [_, a, b] = self.oklab();
        a.hypot(b)
    }

    fn linear(self) -> [f64; 3] {
        self.channels().map(|channel| match f64::from(channel) / 255.0 {
            low if low <= 0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        })
    }

    fn luminance(self) -> f64 {
        dot([0.2126, 0.7152, 0.0722], self.linear())
    }

    fn oklab(self) -> [f64; 3] {
        let to_cones = [[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]];
        let to_lab = [[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80867]];
        let cones = to_cones.map(|row| dot(row, self.linear()).cbrt());
        to_lab.map(|row| dot(row, cones))
    }
}

fn dot(one: [f64; 3], two: [f64; 3]) -> f64 {
    one.iter().zip(two).map(|(a, b)| a * b).sum()
}

impl fmt::Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.hex())
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        let full: String =
            if digits.len() == 3 { digits.chars().flat_map(|c| [c, c]).collect() } else { digits.into() };
        let value = u32::from_str_radix(&full, 16).ok().filter(|_| full.len() == 6 && !full.starts_with('+'));
        value.map(Self).ok_or_else(|| format!("\"{text}\" is not a colour; write it as #RRGGBB"))
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}
