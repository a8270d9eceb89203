use retinue_protocol::research::{CitationVerdict::*, SourceKind};
use retinue_web::audit::{cited_report, findings, reviewer_tools};
use serde_json::json;

use crate::{
    desk::assert_fails,
    researcher::Researcher,
    site::{Site, typed},
    study::run,
};

const QUAY: &str = "The new quay cost 40 million euros.\nIt will employ 320 people from spring 2026, the port said.";

async fn having_read() -> (Site, Researcher) {
    let site = Site::start(|hit| {
        typed("text/plain", if hit.path == "/quay" { QUAY } else { "Rail freight fell 12% last year." })
    })
    .await;
    let researcher = Researcher::of(&site).await;
    researcher.fetch(site.at("/quay")).await.unwrap();
    researcher.fetch(site.at("/rail")).await.unwrap();
    (site, researcher)
}

#[tokio::test]
async fn a_sound_report_has_no_problem_and_lists_its_sources() {
    let (site, researcher) = having_read().await;
    let report = "It cost €40m [S1: \"cost 40 million euros\"].\n\nAbout 300 jobs follow [S1: “will employ 320 people”], in 2026.";
    let expected = format!(
        "**Quotations found in their sources: 2 of 2.**\n\n\
         Nothing was searched: the report rests on pages and files that were opened directly.\n\n### Sources\n\n- S1: [{0}](<{0}>)",
        site.at("/quay")
    );
    assert_eq!(findings(&researcher.archive(), report), expected);

    let cited = cited_report(&researcher.archive(), report);
    assert_eq!(cited.text, "It cost €40m\u{e000}0\u{e001}.\n\nAbout 300 jobs follow\u{e000}1\u{e001}, in 2026.");
    let passage = cited.citations[1].passage.clone().unwrap();
    assert_eq!(passage.text, "will employ 320 people");
    assert_eq!([passage.before, passage.text, passage.after].concat(), QUAY);
}

#[tokio::test]
async fn each_planted_fault_is_flagged_by_code_alone() {
    let (site, researcher) = having_read().await;
    let report = format!(
        "True [S1: \"The new quay cost 40 million euros\"].\n\
         Invented [S1: \"the mayor called it a triumph\"].\n\
         Changed [S1: \"It will employ 230 people from spring 2026\"].\n\
         The wrong source [S2: \"cost 40 million euros\"].\n\
         Never fetched [S9: \"anything\"], nor was [this]({}).\n\
         It cost 45 million [S1: \"cost 40 million euros\"].\n\
         Jobs rose 12% [S1: \"will employ 320 people\"].\n\
         Trade will grow 77%.",
        site.at("/unread")
    );
    let verdicts: Vec<_> =
        cited_report(&researcher.archive(), &report).citations.iter().map(|citation| citation.verdict).collect();
    assert_eq!(verdicts, [Verified, NotInSource, NotInSource, NotInSource, NeverRead, NeverRead, Verified, Verified]);
    let findings = findings(&researcher.archive(), &report);
    let problems: Vec<&str> = findings.split("\n\n").nth(1).unwrap().lines().collect();
    assert_eq!(
        problems,
        [
            "- Citation 2: S1 does not say “the mayor called it a triumph”.",
            "- Citation 3: S1 does not say “It will employ 230 people from spring 2026”. It says “It will employ 320 people from spring 2026”.",
            "- Citation 4: S2 does not say “cost 40 million euros”.",
            "- Citation 5: S9 was never read, so nothing supports it.",
            &format!("- Citation 6: {} was never read, so nothing supports it.", site.at("/unread")),
            "- The figure 45 million is not in S1.",
            "- The figure 12% is not in S1.",
            "- The figure 77% is in no source.",
        ]
    );
}

#[tokio::test]
async fn the_researcher_cannot_forge_its_archive() {
    let (_site, researcher) = having_read().await;
    let sources = researcher.cx.dir.join("sources");
    let names = std::fs::read_dir(&sources).unwrap().map(|entry| entry.unwrap().path());
    let copy = names.into_iter().find(|path| path.to_string_lossy().contains("/S1-")).unwrap();
    let forged = std::fs::read_to_string(&copy).unwrap().replace("40 million", "90 million");
    let notes = researcher.cx.dir.join("notes.txt");
    for path in [&copy, &sources.join("S3-00000000.txt"), &notes] {
        researcher.call("write_file", json!({"path": path, "content": forged})).await.unwrap();
    }
    assert_eq!(researcher.call("read_file", json!({"path": notes})).await.unwrap(), forged);
    researcher.call("search_files", json!({"pattern": "90 million", "path": researcher.cx.dir})).await.unwrap();
    let seal = researcher.cx.dir.with_added_extension("seal");
    assert!(seal.is_file());
    assert_fails(researcher.call("write_file", json!({"path": seal, "content": ""})).await, "Refused");

    let report = "[S1: \"cost 90 million euros\"] [S3: \"cost 90 million euros\"] [S2: \"Rail freight fell\"]";
    let verdicts: Vec<_> =
        cited_report(&researcher.archive(), report).citations.iter().map(|citation| citation.verdict).collect();
    assert_eq!(verdicts, [NeverRead, NeverRead, Verified]);
    assert!(findings(&researcher.archive(), report).contains("The archived copy of S1 was changed or removed"));
}

#[tokio::test]
async fn the_persons_files_and_tools_are_archived_as_they_were_read() {
    let (_site, researcher) = having_read().await;
    researcher.study.desk.put("minutes.md", "The board approved the quay.\nIt met twice.");
    let found = researcher.call("search_files", json!({"pattern": "approved"})).await.unwrap();
    assert!(found.ends_with("[S3 is minutes.md]"), "{found}");
    let read = researcher.call("read_file", json!({"path": "./minutes.md"})).await.unwrap();
    assert!(read.starts_with("[S3: \"quote\"] minutes.md\n\nThe board"), "{read}");
    researcher.study.desk.put("minutes.md", "Rewritten since.");
    let long = researcher.cx.bounded(format!("{}The last mail says yes.", "An earlier mail.\n".repeat(2000))).await;
    retinue_web::archive_result(&researcher.cx, "mcp__mail__search", "{}", long).await.unwrap();

    let cited =
        cited_report(&researcher.archive(), "[S3: \"It met twice\"] [S4: \"The last mail says yes\"]").citations;
    let found: Vec<_> =
        cited.iter().map(|citation| (citation.verdict, citation.source.as_ref().unwrap().kind)).collect();
    assert_eq!(found, [(Verified, SourceKind::File), (Verified, SourceKind::Tool)]);
}

#[tokio::test]
async fn pages_read_at_once_get_a_number_each_and_keep_it() {
    let site = Site::start(|hit| typed("text/plain", hit.path.clone())).await;
    let researcher = Researcher::of(&site).await;
    let fetch_all =
        || futures::future::try_join_all((0..12).map(|page| researcher.fetch(site.at(&format!("/{page}")))));
    assert_eq!(fetch_all().await.unwrap(), fetch_all().await.unwrap());
    let numbers: Vec<u32> = researcher.archive().entries.iter().map(|entry| entry.number).collect();
    assert_eq!(numbers, Vec::from_iter(1..=12));
}

#[tokio::test]
async fn the_reviewer_reads_that_archive_and_nothing_else() {
    let (site, researcher) = having_read().await;
    let (tools, cx) = (reviewer_tools(&researcher.cx.dir), researcher.study.desk.reader().await);
    let secret = researcher.study.desk.put("plan.txt", "The plan is secret.");
    assert_eq!(run(&tools, &cx, "read_source", json!({})).await.unwrap().lines().count(), 2);
    assert!(run(&tools, &cx, "read_source", json!({"source": "S1"})).await.unwrap().ends_with(QUAY));
    assert!(run(&tools, &cx, "search_sources", json!({"query": "rail freight"})).await.unwrap().starts_with("S2:"));
    for source in [json!(secret), json!(site.at("/other")), json!("../S7"), json!(0)] {
        assert_fails(run(&tools, &cx, "read_source", json!({"source": source})).await, "never read");
    }
    assert_eq!(site.hits().len(), 2);
}

#[tokio::test]
async fn a_headline_may_be_quoted() {
    let site =
        Site::start(|_| typed("text/html", format!("<title>Quay to open</title><h1>Quay to open</h1><p>{QUAY}"))).await;
    let researcher = Researcher::of(&site).await;
    researcher.fetch(site.at("/quay")).await.unwrap();
    let cited = cited_report(&researcher.archive(), r#"Soon [S1: "Quay to open"], or not [S1: "Quay to close"]."#);
    assert_eq!(cited.citations.iter().map(|citation| citation.verdict).collect::<Vec<_>>(), [Verified, NotInSource]);
}
