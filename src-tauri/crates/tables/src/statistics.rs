//! Statistics of a sample. Each is `None` when the sample is too small to have it.

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// `lost_freedom` is 1 for a sample and 0 for a whole population.
pub fn variance(values: &[f64], lost_freedom: usize) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > lost_freedom)?;
    Some(values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - lost_freedom) as f64)
}

/// Interpolates between the two nearest values, as spreadsheets do. It reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = values.len().checked_sub(1).filter(|_| (0.0..=1.0).contains(&share))? as f64 * share;
    let (_, lower, higher) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let upper = higher.iter().copied().reduce(f64::min).unwrap_or(*lower);
    Some(*lower + (upper - *lower) * place.fract())
}

pub fn correlation(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let (x_mean, y_mean) = (mean(xs)?, mean(ys)?);
    let covariance = xs.iter().zip(ys).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>() / xs.len() as f64;
    Some(covariance / (variance(xs, 0)? * variance(ys, 0)?).sqrt())
}
