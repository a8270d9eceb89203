//! A theme, in the terms that SVG takes.

use crate::{Color, Theme, fonts};

pub(super) struct Look {
    pub background: String,
    pub text: String,
    pub muted: String,
    pub grid: String,
    pub axis: String,
    ground: Color,
    series: Vec<String>,
    /// Latin, then Chinese.
    families: [String; 2],
}

impl Look {
    pub fn of(theme: &Theme) -> Self {
        let colors = &theme.colors;
        let family = |name: Option<String>| name.map_or("sans-serif".into(), |name| format!("'{name}', sans-serif"));
        Self {
            background: colors.background.to_string(),
            text: colors.text.to_string(),
            muted: colors.muted.to_string(),
            grid: colors.background.mix(colors.muted, 0.16).to_string(),
            axis: colors.background.mix(colors.muted, 0.55).to_string(),
            ground: colors.background,
            series: (0..12).map(|index| colors.series(index).to_string()).collect(),
            families: [fonts::installed(&theme.fonts.body), fonts::installed_cjk(&theme.fonts.cjk_body)].map(family),
        }
    }

    pub fn series(&self, index: usize) -> &str {
        &self.series[index % self.series.len()]
    }

    pub fn faded(&self, color: Color, strength: f64) -> String {
        self.ground.mix(color, strength).to_string()
    }

    /// Chinese text names its font first: a renderer's own fallback may pick Japanese letter forms.
    pub fn family(&self, text: &str) -> &str {
        &self.families[usize::from(text.contains(is_wide))]
    }
}

/// Chinese, Japanese and Korean characters, which are square in every font.
pub fn is_wide(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffe6}' | '\u{20000}'..)
}
