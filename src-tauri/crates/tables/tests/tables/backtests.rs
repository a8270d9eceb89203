use chrono::{Days, NaiveDate};
use serde_json::json;

use crate::{Sample, rows, seeded};

fn day(bar: usize) -> String {
    (NaiveDate::from_ymd_opt(2020, 1, 1).unwrap() + Days::new(bar as u64)).to_string()
}

/// Each bar is its open and its close.
fn prices(bars: &[(f64, f64)]) -> Sample {
    let row = |(bar, (open, close)): (usize, &(f64, f64))| {
        format!("{},{open},{},{},{close},{}\n", day(bar), open.max(*close) + 1.0, open.min(*close) - 1.0, close.round())
    };
    Sample::new(format!("Date,Open,High,Low,Close,Volume\n{}", bars.iter().enumerate().map(row).collect::<String>()))
}

fn walk(random: &mut fastrand::Rng, bars: usize) -> Vec<(f64, f64)> {
    (0..bars).map(|_| (f64::from(random.u8(90..110)), f64::from(random.u8(90..110)))).collect()
}

#[test]
fn a_trade_is_filled_at_the_next_open_and_pays_its_costs_both_ways() {
    let sample = prices(&[(90.0, 90.0), (90.0, 101.0), (110.0, 120.0), (120.0, 96.0), (99.0, 200.0)]);
    let test = |fee, slippage| {
        sample.run("backtest", json!({"enter": "close > 100", "fee_bps": fee, "slippage_bps": slippage})).unwrap()
    };
    // Bought at 110 and sold at 99; the peak is 120. Holding buys at 90.
    let free = test(0, 0);
    for line in [
        "total return,-10.00%,122.22%",
        "worst drawdown,-20.00%,-20.00%",
        "time in the market,50.00%,100.00%",
        "2020-01-03,2020-01-05,-10.00%",
    ] {
        assert!(free.contains(line), "{line}: {free}");
    }
    // 99 × 0.99 × 0.98 ÷ (110 × 1.01 × 1.02), and 200 ÷ (90 × 1.01 × 1.02).
    assert!(test(100, 200).contains("total return,-15.24%,115.71%"));
    // The daily returns are 0, 1/11, -1/5 and 1/32, so the ratio is -0.01946 ÷ 0.12613 × √365.25.
    assert!(free.contains("Sharpe ratio,-2.95,"), "{free}");
    assert!(sample.run("backtest", json!({"enter": "close > 100"})).unwrap().contains("total return,-10.18%"));
}

#[test]
fn a_split_is_no_loss_when_the_file_has_adjusted_closes() {
    let sample =
        Sample::new("Date,Close,Adj Close\n2024-01-02,100,50\n2024-01-03,100,50\n2024-01-04,50,50\n2024-01-05,50,\n");
    let result = sample.run("backtest", json!({"enter": "close > 0", "fee_bps": 0, "slippage_bps": 0})).unwrap();
    assert!(result.contains("total return,0.00%,0.00%"), "{result}");
}

#[test]
fn a_flat_price_is_neither_above_nor_below_its_mean() {
    for price in [10.1, 12.34, 0.07] {
        for rule in ["close > sma(20)", "close < sma(20)", "sma(20) > sma(50)", "crosses_above(close, ema(9))"] {
            let result = prices(&[(price, price); 80]).run("backtest", json!({"enter": rule})).unwrap();
            assert!(result.contains("time in the market,0.00%"), "{rule} at {price}: {result}");
        }
    }
}

#[test]
fn no_indicator_and_no_trade_depends_on_later_prices() {
    let mut random = seeded();
    let terms = [
        "close",
        "open",
        "sma(3)",
        "ema(4)",
        "rsi(3) + 50",
        "macd(2, 4, 2) + 100",
        "macd_hist(2, 4, 2) + 100",
        "bb_upper(3, 1)",
        "atr(3) * 8",
        "stoch_d(3, 2) * 2",
        "obv",
        "prev(highest(2))",
        "lowest(close, 2)",
        "sma(volume, 2)",
    ];
    let mut compared = 0;
    for _ in 0..120 {
        let known = random.usize(10..15);
        let past = walk(&mut random, known);
        // The two futures share only the next open, which is where the last decision is filled.
        let [one, other] = [(); 2].map(|()| {
            prices(&[past.clone(), vec![(100.0, f64::from(random.u8(90..110)))], walk(&mut random, 5)].concat())
        });
        let [a, b, c] = [(); 3].map(|()| random.choice(terms).unwrap());
        let enter = random.choice([format!("{a} > {b}"), format!("crosses_above({a}, {b}) or not {c} < 100")]).unwrap();

        let values = |sample: &Sample| {
            rows(&sample.run("indicators", json!({"indicators": [a, b, c, enter], "last": 99})).unwrap())[..known]
                .to_vec()
        };
        assert_eq!(values(&one), values(&other), "{enter}");
        let request = json!({"enter": enter, "exit": random.bool().then(|| format!("{c} > {a}"))});
        let fills = |sample: &Sample| {
            let result = sample.run("backtest", request.clone()).unwrap();
            let trades = rows(result.split("Latest trades:\n").nth(1).unwrap());
            let is_past = |date: &String| *date <= day(known);
            trades
                .into_iter()
                .filter(|trade| is_past(&trade[0]))
                .map(|trade| trade[..if is_past(&trade[1]) { 3 } else { 1 }].to_vec())
                .collect::<Vec<_>>()
        };
        assert_eq!(fills(&one), fills(&other), "{request}");
        compared += fills(&one).len();
    }
    assert!(compared > 50);
}

#[test]
fn a_rule_must_be_a_comparison() {
    assert!(
        prices(&[(5.0, 5.0); 4]).run("backtest", json!({"enter": "sma(2)"})).unwrap_err().contains("A rule compares")
    );
}

#[test]
fn a_chinese_price_chart_paints_a_rise_red() {
    let sample = prices(&[(10.0, 12.0), (12.0, 15.0), (15.0, 16.0)]);
    let output = sample.beside("candles.svg");
    let reds = |title| {
        sample
            .run("candles", json!({"title": title, "indicators": ["bollinger(2)", "rsi(1)"], "output": output}))
            .unwrap();
        std::fs::read_to_string(&output).unwrap().matches("#E0484D").count()
    };
    assert_eq!((reds("Acme"), reds("贵州茅台")), (0, 6));
}
