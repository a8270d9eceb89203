//! Round ticks, and numbers as a reader wants them.

/// Maps values to a stretch of the canvas.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    low: f64,
    high: f64,
    step: f64,
    from: f64,
    to: f64,
}

impl Scale {
    /// The tightest range with round ends that holds the values in at most `steps` steps.
    pub fn around(values: impl IntoIterator<Item = f64>, steps: f64) -> Self {
        let (mut low, mut high) =
            values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        if low > high || (low == 0.0 && high.abs() < 1e-100) {
            (low, high) = (0.0, 1.0);
        } else if high - low <= 1e-9 * high.abs() + 1e-100 {
            let margin = 0.1 * high.abs() + 1e-100;
            (low, high) = (low - margin, high + margin);
        }
        let steps = steps.clamp(2.0, 8.0);
        let magnitude = 10f64.powf(((high - low) / steps).log10().floor());
        let ends = |step: f64| ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        let fits = |step: &f64| (ends(*step).1 - ends(*step).0) / step < steps + 0.01;
        let step = [1.0, 2.0, 5.0, 10.0, 20.0]
            .map(|factor| factor * magnitude)
            .into_iter()
            .find(fits)
            .unwrap_or(50.0 * magnitude);
        // A slight dip under zero does not earn a whole step.
        let is_dip = low < 0.0 && low > -0.5 * step && high > step;
        let (low, high) = (if is_dip { low - 0.4 * step } else { ends(step).0 }, ends(step).1);
        Self { low, high, step, from: 0.0, to: 1.0 }
    }

    pub fn onto(self, from: f64, to: f64) -> Self {
        Self { from, to, ..self }
    }

    pub fn at(&self, value: f64) -> f64 {
        self.from + (value - self.low) / (self.high - self.low) * (self.to - self.from)
    }

    /// Where bars and areas start: zero, or the end nearest to it.
    pub fn base(&self) -> f64 {
        self.at(0f64.clamp(self.low, self.high))
    }

    pub fn ticks(&self) -> Vec<f64> {
        let (first, last) = ((self.low / self.step - 1e-3).ceil() as i64, (self.high / self.step).round() as i64);
        (first..=last).map(|index| index as f64 * self.step).collect()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Notation<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
    /// Counts in 万 and 亿.
    pub chinese: bool,
}

impl Notation<'_> {
    /// Ticks share one unit and as many decimals as their step needs.
    pub fn ticks(&self, scale: &Scale) -> Vec<(f64, String)> {
        let ticks = scale.ticks();
        let (divisor, unit) = self.unit(scale.low.abs().max(scale.high.abs()), 1e4);
        let (divisor, unit) = if scale.step / divisor < 0.01 { (1.0, "") } else { (divisor, unit) };
        let decimals = (-(scale.step / divisor).log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
        let label =
            |tick: f64| if tick == 0.0 { self.write(0.0, 0, "") } else { self.write(tick / divisor, decimals, unit) };
        ticks.into_iter().map(|tick| (tick, label(tick))).collect()
    }

    /// Writes values that stand side by side, with the same number of decimals.
    pub fn labeller(&self, values: &[f64]) -> impl Fn(f64) -> String {
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let allowed = if largest >= 1000.0 {
            0
        } else if largest >= 100.0 {
            1
        } else {
            (2.0 - largest.max(1e-9).log10().min(0.0).floor()) as i32
        };
        let allowed = allowed.max(decimals_for_smallest(values.iter().copied()) as i32);
        let exact = |decimals: &i32| {
            values
                .iter()
                .map(|value| value * 10f64.powi(*decimals))
                .all(|scaled| (scaled - scaled.round()).abs() < 1e-6)
        };
        let decimals = (0..allowed).find(exact).unwrap_or(allowed) as usize;
        move |value| match self.unit(value.abs(), if largest >= 1e6 { 1e4 } else { 1e6 }) {
            (_, "") => self.write(value, decimals, ""),
            (divisor, unit) => {
                let whole_digits = (value.abs() / divisor).log10().floor() as usize + 1;
                self.write(value / divisor, 3usize.saturating_sub(whole_digits), unit)
            }
        }
    }

    /// A suffix such as "万元" or "m" may be a multiple already, so it is never joined by another.
    fn unit(&self, size: f64, from: f64) -> (f64, &'static str) {
        let units: &[(f64, &str)] = if self.chinese {
            &[(1e12, "万亿"), (1e8, "亿"), (1e4, "万")]
        } else {
            &[(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")]
        };
        let usable = size >= from && matches!(self.suffix, "" | "元");
        units.iter().copied().find(|(divisor, _)| usable && size >= *divisor).unwrap_or((1.0, ""))
    }

    fn write(&self, value: f64, decimals: usize, unit: &str) -> String {
        let digits = format!("{:.decimals$}", value.abs());
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let sign = if value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9')) { "−" } else { "" };
        format!("{sign}{}{}{fraction}{unit}{}", self.prefix, groups.join(","), self.suffix)
    }
}

/// Enough for two digits of the smallest value, which must not be labelled 0 for standing beside a large one.
pub fn decimals_for_smallest(values: impl Iterator<Item = f64>) -> usize {
    let smallest = values.map(f64::abs).filter(|value| *value > 0.0).fold(f64::MAX, f64::min);
    (1.0 - smallest.log10().floor()).clamp(0.0, 3.0) as usize
}
