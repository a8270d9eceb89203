use retinue_protocol::metering::Usage;

/// US dollars per million tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    /// Dearer rates for long requests, in rising order.
    pub tiers: Vec<Tier>,
}

/// The rates for a whole request whose input exceeds `above` tokens. Cache rates rise in step with `input`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tier {
    pub above: u64,
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub const FREE: Self = Self { input: 0.0, output: 0.0, cache_read: 0.0, cache_write: 0.0, tiers: Vec::new() };

    pub fn of(&self, usage: &Usage) -> f64 {
        let tier = self.tiers.iter().rfind(|tier| usage.input > tier.above);
        let (scale, output) = tier.map_or((1.0, self.output), |tier| (tier.input / self.input, tier.output));
        let fresh = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let input = fresh as f64 * self.input
            + usage.cache_read as f64 * self.cache_read
            + usage.cache_write as f64 * self.cache_write;
        (input * scale + usage.output as f64 * output) / 1e6
    }

    /// The cost if nothing is found in the cache, and all of the input is written to it.
    pub(crate) fn at_most(&self, input: u64, output: u64) -> f64 {
        let cache_write = if self.cache_write > self.input { input } else { 0 };
        self.of(&Usage { input, output, cache_read: 0, cache_write })
    }
}
