use serde_json::json;

use crate::{Sample, rows, run};

#[test]
fn indicators_match_the_worked_examples() {
    let Some(folder) = retinue_testkit::shared("data/indicators") else { return };
    // The example seeds its signal line with later values. That seed has faded to under 0.0002 by our first value.
    for (file, formula, column, warm_up, tolerance) in [
        ("atr", "atr(14)", "ATR", 13, 1e-8),
        ("bbands", "sma(20)", "MiddleBand", 19, 1e-5),
        ("bbands", "bb_upper", "HighBand", 19, 1e-5),
        ("bbands", "bb_lower(20, 2)", "LowBand", 19, 1e-5),
        ("macd", "ema(12)", "short_ema", 11, 1e-7),
        ("macd", "ema(26)", "long_ema", 25, 1e-7),
        ("macd", "macd(close)", "MACD_line", 25, 1e-8),
        ("macd", "macd_signal", "MACD_signal", 33, 2e-4),
        ("macd", "macd_hist", "MACD_diff", 33, 2e-4),
        ("obv", "obv", "OBV", 0, 0.0),
        ("rsi", "rsi(14)", "RSI", 14, 1e-5),
        ("soo", "stoch_k(14)", "SO", 13, 1e-5),
        ("soo", "stoch_d(14, 3)", "SO_SIG", 15, 1e-4),
    ] {
        let path = folder.join(format!("{file}.csv"));
        let text = std::fs::read_to_string(&path).unwrap();
        let place = text.lines().next().unwrap().split(',').position(|name| name == column).unwrap();
        let (expected, computed) =
            (rows(&text), rows(&run("indicators", &path, json!({"indicators": [formula], "last": 1000})).unwrap()));
        // Only bars with a close are listed.
        let (expected, warm_up) =
            if file == "soo" { (&expected[13..], warm_up - 13) } else { (&expected[..], warm_up) };
        assert_eq!(computed.len(), expected.len(), "{formula}");
        assert!(computed[..warm_up].iter().all(|row| row[2].is_empty()), "{formula} has a value during its warm-up");
        for (own, theirs) in computed.iter().zip(expected).skip(warm_up) {
            let value = own[2].parse::<f64>().unwrap();
            // The examples leave a few early values blank.
            let difference = theirs[place].parse().map_or(0.0, |theirs: f64| value - theirs);
            assert!(difference.abs() <= tolerance, "{formula} on {}: {} is not {}", own[0], own[2], theirs[place]);
        }
    }
}

#[test]
fn a_newest_first_chinese_export_is_put_in_order_and_earlier_bars_warm_the_period_up() {
    let sample = Sample::new("日期,收盘价(元),成交量\n2024/1/5,8,30\n2024/1/4,6,20\n2024/1/3,7,10\n2024/1/2,1,5\n");
    let result = sample.run(
        "indicators",
        json!({"indicators": ["SMA(2)", "obv", "sma(9)"], "from": "2024-01-03", "to": "2024-01-04"}),
    );
    assert_eq!(
        result.unwrap(),
        "date,close,SMA(2),obv,sma(9)\n2024-01-03,7,4,10,\n2024-01-04,6,6.5,-10,\n\nNote: 3 bars are too few for sma(9).\n"
    );
}

#[test]
fn what_cannot_be_computed_says_why() {
    let sample = Sample::new("date,close\n2024-01-02,1\n2024-01-03,2\n");
    for (formula, cause) in [
        ("atr", "no high column"),
        ("sma", "needs a period"),
        ("prev(close, -1)", "not -1"),
        ("wma(3)", "The names are"),
        ("sma(2, 3)", "too many"),
    ] {
        let refusal = sample.run("indicators", json!({"indicators": [formula]})).unwrap_err();
        assert!(refusal.contains(cause), "{formula}: {refusal}");
    }
    let mixed = Sample::new("date,symbol,close\n2024-01-02,A,1\n2024-01-02,B,2\n");
    assert!(mixed.run("indicators", json!({"indicators": ["obv"]})).unwrap_err().contains("several symbols"));
}
