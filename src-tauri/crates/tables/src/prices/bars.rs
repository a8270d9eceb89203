//! Prices from a table, oldest first.

use anyhow::{Context, Result, bail, ensure};

use crate::read::{Book, Column, Kind, Need, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Open,
    High,
    Low,
    Close,
    Volume,
}

const DATE_NAMES: &[&str] =
    &["date", "datetime", "tradedate", "time", "timestamp", "day", "datum", "日期", "交易日期", "时间"];
const ADJUSTED_NAMES: &[&str] = &["adjclose", "adjustedclose"];
/// In the order of `Field`.
const FIELD_NAMES: [&[&str]; 5] = [
    &["open", "openprice", "开盘", "开盘价"],
    &["high", "highprice", "最高", "最高价"],
    &["low", "lowprice", "最低", "最低价"],
    &["close", "closeprice", "closelast", "last", "price", "nav", "收盘", "收盘价", "单位净值", "adjclose"],
    &["volume", "vol", "成交量"],
];

#[derive(Clone)]
pub struct Bars {
    pub dates: Vec<String>,
    /// By `Field`: the values, with NaN for a gap, or why there are none.
    fields: [Result<Vec<f64>, String>; 5],
    adjusted_close: Option<Vec<f64>>,
    pub remarks: Vec<String>,
}

/// "Close/Last" and "收盘价(元)" by their letters alone.
fn plain(name: &str) -> String {
    name.chars()
        .take_while(|letter| !matches!(letter, '(' | '（'))
        .filter(|letter| letter.is_alphabetic())
        .collect::<String>()
        .to_lowercase()
}

impl Bars {
    /// Reads the bars up to the day `to`, so that nothing later can have any effect.
    pub fn read(source: &Source, to: Option<&str>) -> Result<Self> {
        let outline = Book::open(source)?.main_table()?;
        let names: Vec<String> = outline.column_names().map(str::to_owned).collect();
        let find = |wanted: &[&str]| wanted.iter().find_map(|wanted| names.iter().find(|name| plain(name) == *wanted));
        let missing =
            |what: &str| format!("{} has no {what} column. Its columns are: {}", source.file_name(), names.join(", "));
        let date_name = find(DATE_NAMES).or(names.first()).with_context(|| missing("date"))?;
        let wanted: Vec<_> = FIELD_NAMES.into_iter().chain([ADJUSTED_NAMES]).filter_map(find).collect();
        let need = |name: &str| match name {
            _ if name == date_name => Need::Computed,
            _ if wanted.iter().any(|wanted| *wanted == name) => Need::Shown,
            _ => Need::None,
        };
        let table = outline.load(need, |_| false)?;
        let column = |name: &String| table.columns.iter().find(|column| column.name == *name);
        let numeric = |wanted: &[&str]| -> Result<&Column, String> {
            let column = find(wanted).and_then(column).ok_or_else(|| missing(wanted[0]))?;
            let refusal =
                || column.remark.clone().unwrap_or_else(|| format!("Column \"{}\" does not hold numbers", column.name));
            if column.kind == Kind::Number && !column.has_text() { Ok(column) } else { Err(refusal()) }
        };

        let dates = column(date_name).filter(|column| column.kind == Kind::Date).with_context(|| missing("date"))?;
        if let Some(remark) = &dates.remark {
            bail!("{remark}");
        }
        let close = numeric(FIELD_NAMES[Field::Close as usize]).map_err(anyhow::Error::msg)?;
        let is_in_time = |date: &str| to.is_none_or(|to| date <= to || date.starts_with(to));
        let mut rows: Vec<(&str, usize)> = (0..table.rows)
            .filter_map(|row| Some((dates.text(row)?, row)))
            .filter(|(date, _)| is_in_time(date))
            .collect();
        let dated = rows.len();
        rows.sort_unstable();
        // Highs and lows from before the first close still warm indicators up.
        let (high, mut has_closed) = (numeric(FIELD_NAMES[Field::High as usize]).ok(), false);
        rows.retain(|(_, row)| {
            has_closed |= close.number(*row).is_some();
            close.number(*row).is_some() || (!has_closed && high.is_some_and(|high| high.number(*row).is_some()))
        });
        ensure!(has_closed && rows.len() > 1, "{} has fewer than two prices in that period", source.file_name());
        if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!(
                "{} appears twice. If the file holds several symbols, save one of them with query_table first",
                pair[0].0
            );
        }

        let values =
            |column: &Column| rows.iter().map(|(_, row)| column.number(*row).unwrap_or(f64::NAN)).collect::<Vec<_>>();
        Ok(Self {
            dates: rows.iter().map(|(date, _)| (*date).to_owned()).collect(),
            fields: FIELD_NAMES.map(|names| numeric(names).map(values)),
            adjusted_close: numeric(ADJUSTED_NAMES).ok().map(values),
            remarks: (dated > rows.len())
                .then(|| format!("{} rows with no closing price were left out.", dated - rows.len()))
                .into_iter()
                .collect(),
        })
    }

    pub fn get(&self, field: Field) -> Result<&[f64]> {
        self.fields[field as usize].as_deref().map_err(|why| anyhow::Error::msg(why.clone()))
    }

    /// Scales each bar by its adjusted close, if the file has one, so that splits and dividends are not losses.
    pub fn adjust(&mut self) -> Result<()> {
        let Some(adjusted) = self.adjusted_close.take() else { return Ok(()) };
        let mut factors: Vec<f64> =
            adjusted.iter().zip(self.get(Field::Close)?).map(|(adjusted, close)| adjusted / close).collect();
        let is_known = |factor: &f64| *factor > 0.0 && factor.is_finite();
        let (Some(mut last), false) =
            (factors.iter().copied().find(is_known), adjusted.iter().any(|close| *close < 0.0))
        else {
            self.remarks.push("The adjusted close is empty or below zero, so prices were not adjusted.".into());
            return Ok(());
        };
        // A bar with no adjusted close is scaled like the one before.
        for factor in &mut factors {
            last = if is_known(factor) { *factor } else { last };
            *factor = last;
        }
        for prices in self.fields[..Field::Volume as usize].iter_mut().flatten() {
            prices.iter_mut().zip(&factors).for_each(|(price, factor)| *price *= factor);
        }
        self.remarks.push("Prices were adjusted for splits and dividends by the file's adjusted close.".into());
        Ok(())
    }

    /// The first bar with a close, on or after a day.
    pub fn first_from(&self, from: Option<&str>) -> Result<usize> {
        let first = from.map_or(0, |from| self.dates.partition_point(|date| date.as_str() < from));
        ensure!(first < self.dates.len(), "The prices end on {}, before `from`", self.dates[first - 1]);
        Ok(first.max(self.get(Field::Close)?.partition_point(|close| close.is_nan())))
    }
}
