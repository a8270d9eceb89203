//! Themes, and charts drawn in them.

mod chart;
pub mod fonts;
mod theme;
mod theme_color;

pub use chart::{Candle, Chart, ChartError, ChartKind, Pane, PriceChart, Series, decimals_for_smallest, is_wide, png};
pub use fonts::fonts;
pub use theme::{Colors, Corners, Cover, Fonts, Heading, Layout, Theme, ThemeError};
pub use theme_color::Color;
