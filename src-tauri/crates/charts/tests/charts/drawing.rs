use retinue_charts::{Chart, Theme, png};
use serde_json::{Value, json};

fn draw(description: Value) -> Result<String, String> {
    let chart: Chart = serde_json::from_value(description).map_err(|error| error.to_string())?;
    chart.svg(&Theme::default(), 960.0, 540.0).map_err(|error| error.to_string())
}

fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|part| part.rsplit_once('>')).map(|(_, text)| text).collect()
}

/// The value of one attribute on each bar of the first series.
fn bars(svg: &str, attribute: &str) -> Vec<f64> {
    let color = Theme::default().colors.series(0).to_string();
    let value = |rect: &str| rect.split_once(&format!(" {attribute}=\""))?.1.split('"').next()?.parse().ok();
    svg.split('<').filter(|tag| tag.starts_with("rect") && tag.contains(&color)).filter_map(value).collect()
}

#[test]
fn bars_start_at_zero_so_that_their_lengths_keep_their_proportions() {
    for (kind, length) in [("column", "height"), ("bar", "width")] {
        let svg = draw(json!({"kind": kind, "categories": ["a", "b", "c"], "series": [{"values": [100, 110, -55]}]}));
        let lengths = bars(&svg.unwrap(), length);
        assert!((lengths[1] / lengths[0] - 1.1).abs() < 1e-3 && (lengths[2] / lengths[0] - 0.55).abs() < 1e-3);
    }
}

#[test]
fn large_numbers_are_written_as_the_readers_language_counts() {
    let chart =
        |title| json!({"title": title, "categories": [2023, 2024], "series": [{"values": [1_250_000, 230_000_000]}]});
    let (english, chinese) = (draw(chart("Sales")).unwrap(), draw(chart("销售额")).unwrap());
    assert!(["1.25M", "230M", "2024"].iter().all(|label| texts(&english).contains(label)), "{english}");
    assert!(["125万", "2.30亿"].iter().all(|label| texts(&chinese).contains(label)), "{chinese}");
}

#[test]
fn a_pie_gives_each_part_its_share() {
    let svg = draw(json!({"kind": "donut", "categories": ["a", "b"], "series": [{"values": [1, 2]}], "prefix": "$"}));
    assert!(["33.3%", "66.7%", "$3"].iter().all(|label| texts(svg.as_ref().unwrap()).contains(label)));
}

#[test]
fn misleading_descriptions_are_refused_with_the_cause() {
    let refusal = |kind, values| {
        draw(json!({"kind": kind, "categories": ["a", "b"], "series": [{"values": values}]})).unwrap_err()
    };
    assert!(refusal("line", json!([1])).contains("1 values for 2 categories"));
    assert!(refusal("pie", json!([1, -1])).contains("positive parts"));
    assert!(refusal("scatter", json!([1, 2])).contains("not \"a\""));
    assert!(refusal("column", json!([null, null])).contains("at least one"));
}

#[test]
fn any_checked_chart_draws_as_valid_svg_with_finite_numbers() {
    let seed = crate::seed::seed();
    let mut random = fastrand::Rng::with_seed(seed);
    let words = ["<b>&\"", "华东地区销售额", "", "A very long name that goes on and on and on", "\u{0}\n"];
    for round in 0..140 {
        let kind = ["column", "bar", "line", "area", "pie", "doughnut", "scatter"][round % 7];
        let (count, size) = (random.usize(1..=12), 10f64.powi(random.i32(-8..14)));
        let lowest = if matches!(kind, "pie" | "doughnut") { 1 } else { -3 };
        let categories: Vec<_> = (0..count)
            .map(|index| if kind == "scatter" { json!(index) } else { json!(random.choice(words)) })
            .collect();
        let series: Vec<_> = (0..if lowest == 1 { 1 } else { random.usize(1..4) })
            .map(|_| {
                let value = |index| (index == 0 || random.u8(..5) > 0).then(|| f64::from(random.i32(lowest..4)) * size);
                json!({"values": (0..count).map(value).collect::<Vec<_>>(), "name": words[round % 5]})
            })
            .collect();
        let title = random.choice(words);
        let svg = draw(
            json!({"kind": kind, "title": title, "categories": categories, "series": series, "stacked": random.bool()}),
        )
        .unwrap();
        assert!(!svg.contains("NaN") && !svg.contains("inf") && !svg.contains("<b>"), "{svg}");
        if round < 7 {
            assert!(png(&svg, 0.1).unwrap().starts_with(b"\x89PNG"));
        }
    }
}

#[test]
fn a_picture_never_takes_in_a_file_that_its_svg_names() {
    let folder = tempfile::tempdir().unwrap();
    let frame = |inside: &str| format!("<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'>{inside}</svg>");
    let private = folder.path().join("private.png");
    std::fs::write(&private, png(&frame("<rect width='8' height='8' fill='red'/>"), 1.0).unwrap()).unwrap();
    let borrowing = frame(&format!("<image width='8' height='8' href='{}'/>", private.display()));
    assert_eq!(png(&borrowing, 1.0).unwrap(), png(&frame(""), 1.0).unwrap());
    assert!(png(&frame(""), 5000.0).unwrap_err().to_string().contains("8192"));
}
