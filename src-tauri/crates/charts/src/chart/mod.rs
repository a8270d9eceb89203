//! Charts: described as data, drawn as SVG in a theme.

mod axes;
mod canvas;
mod description;
mod look;
mod pie;
mod plots;
mod prices;
mod raster;
mod scale;

use canvas::Canvas;
pub use description::{Chart, ChartError, ChartKind, Series};
use look::Look;
pub use look::is_wide;
pub use prices::{Candle, Pane, PriceChart};
pub use raster::png;
use scale::Notation;
pub use scale::decimals_for_smallest;

use crate::Theme;

impl Chart {
    /// Text and margins suit the size given. Fails as [`Chart::check`] does.
    pub fn svg(&self, theme: &Theme, width: f64, height: f64) -> Result<String, ChartError> {
        self.check()?;
        let look = &Look::of(theme);
        let names = self.series.iter().map(|series| &series.name);
        let mut texts = self.title.iter().chain(&self.y_label).chain([&self.suffix]).chain(names.clone());
        let notation =
            Notation { prefix: &self.prefix, suffix: &self.suffix, chinese: texts.any(|text| text.contains(is_wide)) };

        let mut canvas = Canvas::new(look, width, height);
        canvas.heading(self.title.as_deref(), self.subtitle.as_deref());
        if self.series.len() > 1 {
            canvas.legend(
                &names.enumerate().map(|(index, name)| (name.as_str(), look.series(index))).collect::<Vec<_>>(),
            );
        }
        match self.kind {
            ChartKind::Column => plots::columns(&mut canvas, self, &notation),
            ChartKind::Bar => plots::bars(&mut canvas, self, &notation),
            ChartKind::Line | ChartKind::Area => plots::lines(&mut canvas, self, &notation),
            ChartKind::Pie | ChartKind::Doughnut => pie::draw(&mut canvas, self, &notation),
            ChartKind::Scatter => plots::scatter(&mut canvas, self, &notation, &self.x_values()?),
        }
        Ok(canvas.finish())
    }
}
