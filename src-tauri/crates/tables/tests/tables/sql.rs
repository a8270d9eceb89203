use serde_json::json;

use crate::{Sample, rows, run, seeded};

const SALES: &str = "region,year,units,Unit Price\nNorth,2023,1,2.5\nSouth,2024,2,4\nNorth,2024,4,0.1\n";

#[test]
fn division_is_exact_so_that_shares_are_right() {
    let sample = Sample::new(SALES);
    let shares = "SELECT region, 100 * count(*) / (SELECT count(*) FROM data) / 100 FROM data GROUP BY 1 -- a/b";
    assert_eq!(rows(&sample.answer(shares)), [["North", "0.666666666666667"], ["South", "0.333333333333333"]]);
    assert_eq!(
        sample.answer("SELECT units/2, year || '/1', floor(7/2) f FROM data LIMIT 1"),
        "units/2,year || '/1',f\n0.5,2023/1,3\n"
    );
}

#[test]
fn statistics_and_window_functions_are_there() {
    let sample = Sample::new(SALES);
    let sql = "SELECT median(units), round(stddev(units), 4), percentile(units, 75), round(corr(units, year), 4), pow(2, 3) FROM data";
    assert_eq!(rows(&sample.answer(sql)), [["2", "1.5275", "3", "0.7559", "8"]]);
    let moving = "SELECT region, sum(units) OVER w, median(units) OVER w FROM data WHERE year >= '2023' WINDOW w AS (ORDER BY units ROWS 1 PRECEDING)";
    assert_eq!(rows(&sample.answer(moving)), [["North", "1", "1"], ["South", "3", "1.5"], ["North", "6", "3"]]);
}

#[test]
fn a_misspelt_column_is_an_error_that_lists_the_real_ones() {
    Sample::new(SALES).assert_refuses("SELECT sum(\"Unit Prize\") FROM data", "\"units\", \"Unit Price\"");
}

#[test]
fn nothing_but_one_select_can_run() {
    let sample = Sample::new(SALES);
    let other = sample.beside("other.db");
    for sql in [
        &format!("ATTACH '{}' AS other", other.display()),
        &format!("VACUUM INTO '{}'", other.display()),
        "DELETE FROM data WHERE region IN (SELECT region FROM data)",
        "CREATE TABLE t(a)",
        "PRAGMA temp_store = FILE",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('x')",
        "SELECT readfile('x')",
    ] {
        assert!(sample.run("query", json!({"sql": sql})).is_err(), "{sql}");
    }
    assert!(!other.exists());
}

#[test]
fn a_long_result_says_that_it_is_cut_and_a_saved_one_is_whole_with_its_text_kept_as_text() {
    let sample = Sample::new(format!("note,n\n=1+1,-5\n{}", "plain,1\n".repeat(1200)));
    assert!(sample.answer("SELECT * FROM data").contains("the first 1000 of 1201 rows"));
    let output = sample.beside("out.csv");
    sample.run("query", json!({"sql": "SELECT * FROM data", "output": output})).unwrap();
    assert!(std::fs::read_to_string(&output).unwrap().starts_with("\u{feff}note,n\n'=1+1,-5\n"));
    assert_eq!(
        rows(&run("query", &output, json!({"sql": "SELECT min(note), count(*) FROM data"})).unwrap()),
        [["=1+1", "1201"]]
    );
}

#[test]
fn grouping_and_ordering_in_place_agree_with_sqlite_on_its_own_table() {
    let mut random = seeded();
    let mut text = "a,b,c,n\n".to_owned();
    for _ in 0..300 {
        let a = random.choice(["x", "X", "", "é", "e\u{301}", "中"]).unwrap();
        let b = random.choice(["1", "1.0", "-0", "0", "-2.5", "10", "9", "", "odd"]).unwrap();
        let c = random.choice(["2024-01-02", "2 Jan 2024", "2023-12-31", "-"]).unwrap();
        text += &format!("{a},{b},{c},{}\n", random.u8(..));
    }
    let sample = Sample::new(text);
    for sql in [
        "SELECT a, sum(n), count(*) FROM {} GROUP BY a",
        "SELECT b, c, avg(n) FROM {} GROUP BY c, b ORDER BY c DESC, b",
        "SELECT a, b, count(*) FROM {} WHERE n > 99 GROUP BY a, b ORDER BY 3, 1, 2",
        "SELECT lower(a), max(n) FROM {} GROUP BY a COLLATE NOCASE",
        "SELECT a, b, n FROM {} ORDER BY b DESC, a, n DESC LIMIT 50",
        "SELECT b, n FROM {} ORDER BY b NULLS LAST, n",
        "SELECT DISTINCT c, b FROM {} ORDER BY 1, 2 DESC",
        "SELECT count(DISTINCT a), min(b), max(c) FROM {}",
    ] {
        let copied = sample.answer(&sql.replace("{}", "data JOIN (SELECT 1)"));
        assert_eq!(sample.answer(&sql.replace("{}", "data")), copied, "{sql}");
    }
}

#[test]
fn a_chart_takes_long_rows_as_series_and_refuses_ones_that_repeat() {
    let sample = Sample::new(SALES);
    let output = sample.beside("chart.svg");
    let draw =
        |sql| sample.run("chart", json!({"chart": {}, "query": {"path": sample.1, "sql": sql}, "output": output}));
    draw("SELECT year, region, units FROM data").unwrap();
    let svg = std::fs::read_to_string(&output).unwrap();
    assert!([">North<", ">South<", ">2023<", ">2024<"].iter().all(|label| svg.matches(label).count() == 1), "{svg}");
    assert!(draw("SELECT 'all', region, units FROM data").unwrap_err().contains("Two rows are for all and North"));
}
