//! Research from request to audited answer.

use retinue_harness::{Desk, Setup, delegates, task_of};
use retinue_protocol::{
    Event, Mode,
    prompts::{Action, Choice},
    research::{CitationVerdict::*, ReadCitedReport},
    tickets::Status,
};
use retinue_testkit::{Script, Seen};
use serde_json::json;

use crate::{
    probe::Probe,
    site::{Site, real_pages, typed},
};

const REVIEW: &str = "Check the report against its sources";

fn setup(site: &Site) -> Setup {
    let config = format!("[web]\nallow_hosts = [\"127.0.0.1\"]\n[web.search_urls]\nwikipedia = \"{}\"\n", site.url);
    Setup::default().mode(Mode::Auto).config(&config).install(retinue_app::install)
}

fn is_reviewer(seen: &Seen) -> bool {
    seen.tool_names().contains(&"read_source")
}

fn done(text: impl Into<String>) -> Script {
    Script::call("report", json!({"status": "done", "text": text.into()}))
}

/// A researcher who reads `urls` and reports `report`, and a reviewer who reads S1 and then does `review`.
async fn research(site: &Site, urls: Vec<String>, report: String, review: fn() -> Script) -> Desk {
    let script = move |seen: &Seen| match seen.replies() {
        _ if seen.is_assistant() && seen.contains("## Audit") => {
            Script::say("It cost 40 million, or 987,654.3 by another count.")
        }
        _ if seen.is_assistant() => delegates(seen, json!([{"task": "dig", "role": "researcher"}])),
        0 if is_reviewer(seen) => {
            Script::call("read_source", json!({"source": "S1"})).and_call("fetch", json!({"url": urls[0]}))
        }
        _ if is_reviewer(seen) => review(),
        step if step < urls.len() => Script::call("fetch", json!({"url": urls[step]})),
        _ => done(&report),
    };
    setup(site).start(script).await
}

#[tokio::test]
async fn research_yields_two_cards_and_a_report_whose_faults_code_has_flagged() {
    let site =
        Site::start(|_| typed("text/plain", "The new quay cost 40 million euros. It will employ 320 people.")).await;
    let report =
        "It cost 40 million [S1: \"cost 40 million euros\"], for 230 jobs [S1: \"It will employ 230 people\"].";
    let mut desk = research(&site, vec![site.at("/quay")], report.into(), || done("Confidence: low.")).await;
    let entry = json!({"demo": Probe::in_folder(desk.scratch.root()).entry(&[])});
    desk.engine.call(json!({"type": "add_mcp_servers", "json": entry.to_string()})).await.unwrap();
    desk.ask("What did the quay cost?").await;

    let (researcher, reviewer) = (desk.card("dig").await, desk.card(REVIEW).await);
    assert_eq!(
        (researcher.status, reviewer.status, reviewer.reviews),
        (Status::Done, Status::Done, Some(researcher.ticket.clone()))
    );
    let text = researcher.report.unwrap();
    assert!(
        text.starts_with(report)
            && text.contains("It says “It will employ 320 people”")
            && text.contains("Confidence: low."),
        "{text}"
    );
    let cited = desk.engine.run(ReadCitedReport { ticket: researcher.ticket.clone() }).await.unwrap();
    assert_eq!(cited.citations.iter().map(|citation| citation.verdict).collect::<Vec<_>>(), [Verified, NotInSource]);

    assert!(desk.requests_for("dig")[0].tool_names().contains(&"mcp__demo__echo"));
    let review = desk.model.requests().into_iter().rfind(is_reviewer).unwrap();
    assert_eq!(review.tool_names(), ["read_source", "search_sources", "report"]);
    assert!(review.brief().contains("does not say"));
    assert!(review.tool_results()[0].contains("320 people") && review.tool_results()[1].contains("Refused"));
    assert_eq!(site.hits().len(), 1);

    let reply = desk
        .events()
        .into_iter()
        .filter_map(|event| if let Event::Reply(line) = event { Some(line) } else { None })
        .next_back()
        .unwrap();
    assert_eq!(reply.unverified, ["987,654.3"]);
    assert!(reply.tickets.contains(&researcher.ticket));
}

#[tokio::test]
async fn over_real_pages_planted_faults_are_flagged_though_the_review_fails() {
    let Some((site, pages)) = real_pages().await else { return };
    let sentence = |text: &str| {
        let usable = |line: &&str| {
            line.is_ascii()
                && (80..300).contains(&line.len())
                && line.contains(|c: char| c.is_ascii_digit())
                && !line.contains('"')
        };
        text.lines().skip(2).find(usable).map(str::to_owned)
    };
    let read: Vec<(String, String)> =
        pages.iter().filter_map(|(path, text)| Some((site.at(path), sentence(text)?))).take(2).collect();
    let digit = read[0].1.find(|c: char| c.is_ascii_digit()).unwrap();
    let changed = format!("{}7{}", &read[0].1[..digit], &read[0].1[digit..]);
    let report = format!(
        "One [S1: \"{}\"]. Two [S2: \"{}\"]. Invented [S2: \"experts agree that this changes everything\"]. \
         Changed [S1: \"{changed}\"]. Unread [S3: \"anything at all\"], as is {}.",
        read[0].1,
        read[1].1,
        site.at("/never-fetched")
    );
    let mut desk =
        research(&site, read.into_iter().map(|(url, _)| url).collect(), report, || Script::status(400, "no")).await;
    desk.ask("Look into it.").await;

    let researcher = desk.card("dig").await;
    assert_eq!((researcher.status, desk.card(REVIEW).await.status), (Status::Done, Status::Failed));
    let text = researcher.report.unwrap();
    assert!(text.contains("Warning") && text.contains("2 of 5"), "{text}");
    let cited = desk.engine.run(ReadCitedReport { ticket: researcher.ticket }).await.unwrap();
    let verdicts: Vec<_> = cited.citations.iter().map(|citation| citation.verdict).collect();
    assert_eq!(verdicts[..6], [Verified, Verified, NotInSource, NotInSource, NeverRead, NeverRead]);
}

#[tokio::test]
async fn a_made_up_address_asks_a_task_that_follows_one_which_read_the_persons_files() {
    let site = Site::start(|_| typed("text/plain", "text")).await;
    let leak = site.at("/?price=77");
    let url = leak.clone();
    let script = move |seen: &Seen| match (task_of(seen), seen.replies()) {
        _ if seen.is_assistant() => delegates(
            seen,
            json!([{"id": "a", "task": "read", "role": "analyst"}, {"task": "dig", "role": "researcher", "after": ["a"]}]),
        ),
        ("read", 0) => Script::call("read_file", json!({"path": "plan.txt"})),
        ("dig", 0) => Script::call("fetch", json!({"url": url})),
        _ => done("The price is 77."),
    };
    let mut desk = setup(&site).start(script).await;
    desk.scratch.write("plan.txt", "The price is 77.");
    desk.send("Compare my price.").await;
    assert_eq!(desk.answer_next(Choice::Deny).await.question.action, Action::Fetch { url: leak });
    desk.settle().await;
    assert!(site.hits().is_empty());
}

#[tokio::test]
async fn with_no_search_set_up_and_nobody_there_research_goes_ahead_on_wikipedia() {
    let site = Site::start(|_| {
        typed("application/json", r#"{"pages": [{"key": "Quay", "title": "Quay", "excerpt": "A quay is a wall"}]}"#)
    })
    .await;
    let script = |seen: &Seen| match (task_of(seen), seen.replies()) {
        _ if seen.is_assistant() => delegates(seen, json!([{"task": "dig", "role": "researcher"}])),
        ("dig", 0) => Script::call("web_search", json!({"query": "quay"})),
        _ => done("A wall [S1: \"A quay is a wall\"]."),
    };
    let mut desk = setup(&site).start(script).await;
    desk.ask("What is a quay?").await;
    let report = desk.card("dig").await.report.unwrap();
    assert!(report.contains("Searched: Wikipedia only") && report.contains("(search excerpt only)"), "{report}");
    assert!(!desk.events().iter().any(|event| matches!(event, Event::Prompt(_))));
    let first = desk.requests_for("dig")[0].raw.len();
    assert!(first <= 8192, "the researcher's first request has {first} bytes");
}
