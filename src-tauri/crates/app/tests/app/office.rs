//! Documents through the whole engine.

use std::path::Path;

use retinue_harness::{Desk, Setup, delegates, task_of};
use retinue_protocol::Mode;
use retinue_protocol::tickets::Status;
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

use crate::site::{Site, typed};

fn setup() -> Setup {
    Setup::default().mode(Mode::Edits).install(retinue_app::install)
}

/// Reports the file that the last tool saved.
fn hand_over(seen: &Seen, text: &str) -> Script {
    let result = seen.tool_results().pop().unwrap();
    let path = result.lines().next().and_then(|line| line.strip_prefix("Saved ")).unwrap_or_else(|| panic!("{result}"));
    Script::call("report", json!({"status": "done", "text": text, "files": [path]}))
}

/// The path with this ending among the files that a brief names.
fn briefed_file<'a>(seen: &'a Seen, ending: &str) -> &'a str {
    let mut files =
        seen.brief().lines().filter_map(|line| line.strip_prefix("Files: ")).flat_map(|line| line.split(", "));
    files.find(|file| file.ends_with(ending)).unwrap_or_else(|| panic!("no {ending} in {}", seen.brief()))
}

fn own_directory(seen: &Seen) -> &str {
    seen.brief().lines().find_map(|line| line.strip_prefix("Your own directory: ")).unwrap()
}

/// A document engineer makes these calls in turn. Returns their results.
async fn engineer(prepare: impl FnOnce(&Desk), calls: Vec<(&'static str, Value)>) -> (Desk, Vec<String>) {
    let script = move |seen: &Seen| match calls.get(seen.replies()) {
        _ if seen.is_assistant() => delegates(seen, json!([{"task": "Build", "role": "document-engineer"}])),
        Some((tool, arguments)) => Script::call(tool, arguments.clone()),
        None => Script::call("report", json!({"status": "done", "text": "Done."})),
    };
    let mut desk = setup().start(script).await;
    prepare(&desk);
    desk.ask("Go").await;
    let results =
        desk.requests_for("Build").pop().unwrap().tool_results().iter().map(|result| result.to_string()).collect();
    (desk, results)
}

#[tokio::test]
async fn the_headline_job_runs_as_one_plan_with_no_assistant_call_between_its_stages() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/documents/headline/market.html");
    let site = Site::start(move |_| typed("text/html", std::fs::read(&page).unwrap())).await;
    let (url, finding) = (site.at("/market"), "海外收入增长35% [S1: \"比2025年增长35%\"]。");
    let plan = json!([
        {"id": "r", "task": "research", "role": "researcher"},
        {"id": "t", "task": "translate", "role": "translator", "after": ["r"], "writes": ["report.en.md"]},
        {"id": "d", "task": "design", "role": "designer", "after": ["t"]},
        {"task": "deck", "role": "document-engineer", "after": ["t", "d"], "writes": ["deck.pptx"]},
    ]);
    let script = move |seen: &Seen| {
        if seen.is_assistant() {
            return match seen.replies() {
                0 => Script::call("delegate", json!({"tasks": plan})),
                _ => Script::say(if seen.contains("<result") && seen.contains("deck.pptx") {
                    "Ready."
                } else {
                    "Started."
                }),
            };
        } else if seen.tool_names().is_empty() {
            return Script::say(r#"<seg id="1">Revenue abroad grew 35%.</seg>"#);
        } else if seen.tool_names().contains(&"read_source") {
            return Script::call("report", json!({"status": "done", "text": "Confidence: low."}));
        }
        let draft = format!("{}/report.md", own_directory(seen));
        match (task_of(seen), seen.replies()) {
            ("research", 0) => Script::call("fetch", json!({"url": url})),
            ("research", 1) => Script::call("write_file", json!({"path": draft, "content": "海外收入增长35%。"})),
            ("research", _) => Script::call("report", json!({"status": "done", "text": finding, "files": [draft]})),
            ("translate", 0) => Script::call(
                "translate_file",
                json!({"path": briefed_file(seen, "report.md"), "to": "English", "output": "report.en.md"}),
            ),
            ("design", 0) => Script::call("make_theme", json!({"name": "video", "colors": {"accents": ["#F0386B"]}})),
            ("deck", 0) => Script::call("read_file", json!({"path": briefed_file(seen, "report.en.md")})),
            ("deck", 1) => {
                let slides = json!([{"title": "Going abroad"}, {"title": "Growth", "text": seen.tool_results()[0]}]);
                Script::call(
                    "make_deck",
                    json!({"output": "deck.pptx", "theme": briefed_file(seen, ".theme.json"), "slides": slides}),
                )
            }
            _ => hand_over(seen, "Made."),
        }
    };
    let mut desk = setup().config("[web]\nallow_hosts = [\"127.0.0.1\"]\n").start(script).await;
    desk.ask("调研短视频应用出海，做一份英文的演示文稿。").await;

    for task in ["research", "translate", "design", "deck"] {
        let card = desk.card(task).await;
        assert_eq!(card.status, Status::Done, "{card:?}");
    }
    // She opens the plan, says so, and is next called when the deck exists.
    let (requests, hers) = (desk.model.requests(), desk.assistant_requests());
    assert_eq!(hers.len(), 3);
    assert!(!hers[1].contains("<result task") && requests.last().unwrap().is_assistant());
    assert_eq!(hers[2].last_text().matches("<result task").count(), 4);

    let mut deck = zip::ZipArchive::new(std::fs::File::open(desk.scratch.folder().join("deck.pptx")).unwrap()).unwrap();
    let mut part = |name| std::io::read_to_string(deck.by_name(name).unwrap()).unwrap();
    assert!(part("ppt/slides/slide2.xml").contains("Revenue abroad grew 35%."));
    assert!(part("ppt/theme/theme1.xml").contains("F0386B"));
}

#[tokio::test]
async fn a_deck_that_overflows_is_mended_slide_by_slide_and_then_edited() {
    let slide = |title: &str| json!({"title": title, "text": "Short."});
    let slides = json!([slide("One"), {"title": "Two", "text": "word ".repeat(900)}, slide("Three")]);
    let calls = vec![
        ("make_deck", json!({"output": "a.pptx", "slides": slides})),
        ("list_files", json!({})),
        ("make_deck", json!({"output": "a.pptx", "mend": {"2": [slide("Two a"), slide("Two b")]}})),
        ("edit_office", json!({"path": "a.pptx", "edits": [{"op": "delete_slide", "slide": 1}]})),
        ("read_file", json!({"path": "a.pptx"})),
    ];
    let (desk, results) = engineer(|_| (), calls).await;
    assert!(results[0].contains("Slide 2: `text` does not fit") && !results[1].contains("a.pptx"), "{results:?}");
    let titles: Vec<_> = results[4].lines().filter_map(|line| line.strip_prefix("[shape 2: Title] ")).collect();
    assert_eq!(titles, ["Two a", "Two b", "Three"], "{results:?}");
    let first_request = desk.requests_for("Build")[0].raw.len();
    assert!(first_request <= 8000, "{first_request} bytes");
}

#[tokio::test]
async fn pictures_start_from_the_markdown_file_and_nothing_is_taken_from_outside_the_grant() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>"#;
    let prepare = |desk: &Desk| {
        desk.scratch.write("notes/a.md", "# Title\n\n![A logo](my%20logo.svg)");
        desk.scratch.write("notes/my logo.svg", svg);
        std::fs::write(desk.scratch.root().join("private.svg"), svg).unwrap();
    };
    let slides = json!([{"title": "T", "image": "../private.svg"}]);
    let calls = vec![
        ("make_document", json!({"output": "a.docx", "path": "notes/a.md"})),
        ("read_file", json!({"path": "a.docx"})),
        ("make_workbook", json!({"output": "a.xlsx", "sheets": [{"name": "S", "columns": ["a"], "rows": [[1]]}]})),
        ("make_document", json!({"output": "b.docx", "markdown": "![x](../private.svg)"})),
        ("make_document", json!({"output": "b.docx", "markdown": "x", "theme": "../private.svg"})),
        ("make_deck", json!({"output": "b.pptx", "slides": slides})),
        ("make_deck", json!({"output": "b.pptx", "slides": [{"title": "T"}], "template": "../private.svg"})),
        ("edit_office", json!({"path": "../private.svg", "output": "b.svg", "edits": []})),
    ];
    let (_desk, results) = engineer(prepare, calls).await;
    assert!(results[1].contains("[picture: A logo]") && results[2].starts_with("Saved"), "{results:?}");
    assert!(results[3..].len() == 5 && results[3..].iter().all(|result| result.contains("Refused")), "{results:#?}");
}

#[tokio::test]
async fn a_sheet_takes_its_rows_from_a_table_as_people_save_it() {
    let table = "Orders\r\n\r\nCode;Day;Note;Amount\r\n007;31.01.2024;=1+1;1.234,50\r\n010;01.02.2024;Tea;2,25\r\n";
    let query = json!({"path": "orders.csv", "sql": "SELECT Code, Amount FROM data"});
    let columns = json!(["Code", {"header": "Amount", "total": "sum"}, {"header": "Twice", "formula": "=B{row}*2"}]);
    let sheets = json!([{"name": "All", "from": "orders.csv"}, {"name": "Sums", "from": query, "columns": columns}]);
    let calls = vec![
        ("make_workbook", json!({"output": "a.xlsx", "sheets": sheets})),
        ("read_file", json!({"path": "a.xlsx"})),
        ("make_workbook", json!({"output": "b.xlsx", "sheets": [{"name": "S", "from": "../private.csv"}]})),
        (
            "make_workbook",
            json!({"output": "c.xlsx", "sheets": [{"name": "S", "from": query, "columns": ["amount", "Code"]}]}),
        ),
    ];
    let prepare =
        |desk: &Desk| ["orders.csv", "../private.csv"].iter().for_each(|name| desk.scratch.write(name, table));
    let (_desk, results) = engineer(prepare, calls).await;
    for cell in ["007", "2024-01-31", "=1+1", "1234.5", "1236.75", "2469"] {
        assert!(results[1].contains(cell), "{cell} in {results:#?}");
    }
    assert!(results[2].contains("Refused") && results[3].contains("out of place"), "{results:#?}");
}
