use retinue_protocol::Scope;
use serde_json::json;

use crate::desk::assert_fails;
use crate::studio::{Studio, saved};

const SALES: &str = "region,staff,amount\nNorth,1,10\nSouth,2,30\nNorth,2,5\n";

#[tokio::test]
async fn a_query_joins_files_and_answers_in_plain_csv() {
    let studio = Studio::new(Scope::Advise).await;
    studio.desk.put("sales.csv", SALES);
    studio.desk.put("staff.csv", "staff;name\n1;Ann\n2;李雷\n");
    let sql = "SELECT name, sum(amount) AS sold FROM data JOIN people USING (staff) GROUP BY name";
    let answer = studio
        .call("query_table", json!({"path": "sales.csv", "sql": sql, "tables": {"people": "staff.csv"}, "sheet": ""}));
    assert_eq!(answer.await.unwrap(), "name,sold\nAnn,10\n李雷,35\n");
}

#[tokio::test]
async fn every_path_in_a_request_is_checked_against_the_grant() {
    let studio = Studio::new(Scope::Advise).await;
    studio.desk.put("sales.csv", SALES);
    let outside = studio.desk.put("../outside.csv", SALES);
    let sql = "SELECT region, amount FROM data";
    for (tool, arguments) in [
        ("query_table", json!({"path": outside, "sql": sql})),
        ("query_table", json!({"path": "sales.csv", "sql": sql, "tables": {"t": outside}})),
        ("query_table", json!({"path": "sales.csv", "sql": sql, "tables": {"t": {"path": outside}}})),
        ("query_table", json!({"path": "sales.csv", "sql": sql, "output": outside})),
        ("draw_chart", json!({"path": "sales.csv", "sql": sql, "theme": outside})),
        ("backtest", json!({"path": "../outside.csv", "enter": "close > 1"})),
        ("render_svg", json!({"path": outside, "output": "a.png"})),
    ] {
        assert_fails(studio.call(tool, arguments).await, "Refused");
    }
    assert_eq!(std::fs::read_to_string(outside).unwrap(), SALES);
}

#[tokio::test]
async fn a_read_only_task_keeps_its_chart_in_its_own_directory_and_gets_the_figures() {
    let studio = Studio::new(Scope::Advise).await;
    studio.desk.put("sales.csv", SALES);
    let sql = "SELECT region, sum(amount) FROM data GROUP BY 1";
    let result = studio
        .call("draw_chart", json!({"path": "sales.csv", "sql": sql, "kind": "bar", "output": "by-region.svg"}))
        .await
        .unwrap();
    assert_eq!(saved(&result), studio.cx.dir.join("by-region.svg"));
    assert!(result.ends_with("North,15\nSouth,30\n"), "{result}");
    assert!(std::fs::read_to_string(saved(&result)).unwrap().contains(">South<"));
    assert_eq!(std::fs::read_dir(&studio.cx.dir).unwrap().count(), 1);
}

#[tokio::test]
async fn a_misspelt_or_missing_argument_is_named() {
    let studio = Studio::new(Scope::Advise).await;
    assert_fails(
        studio.call("backtest", json!({"path": "p.csv", "enter": "1", "fees": 9})).await,
        "no argument `fees`",
    );
    assert_fails(studio.call("query_table", json!({"path": "p.csv"})).await, "`sql` is missing");
}

#[tokio::test]
async fn a_drawing_is_rendered_into_the_folder_and_can_be_undone() {
    let studio = Studio::new(Scope::Change).await;
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 30 20'><circle r='9'/></svg>";
    let result = studio.call("render_svg", json!({"svg": svg, "output": "art/dot"})).await.unwrap();
    assert!(result.contains("60 × 40") && studio.desk.has("art/dot.png"), "{result}");
    assert_fails(studio.call("render_svg", json!({"svg": "<svg", "output": "b.png"})).await, "not valid");
    studio.desk.undo(&studio.cx).await.unwrap();
    assert!(!studio.desk.has("art/dot.png"));
}
