use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use retinue_protocol::{FailureCode, research::SearchService};
use retinue_tools::Host;
use retinue_web::audit::findings;
use serde_json::json;

use crate::{
    desk::assert_fails,
    researcher::Researcher,
    site::{Hit, Site},
};

fn services(hit: &Hit) -> Response {
    let url = "https://news.example/quay";
    let reply = match hit.path.split('?').next().unwrap() {
        "/tavily/search" | "/searxng/search" => {
            json!({"results": [{"title": "Quay", "url": url, "content": "Ships & boats"}, {"title": "Odd", "url": "javascript:a()"}]})
        }
        "/brave/res/v1/web/search" => {
            json!({"web": {"results": [{"title": "Quay", "url": url, "description": "<strong>Ships</strong> &amp; boats"}]}})
        }
        "/bocha/v1/web-search" => {
            json!({"data": {"webPages": {"value": [{"name": "Quay", "url": url, "summary": "Ships & boats"}]}}})
        }
        path if path.ends_with("/w/rest.php/v1/search/page") => json!({"pages": [
            {"key": "What_is_a_quay?", "title": "Quay", "excerpt": "A <span class=\"searchmatch\">quay</span> &#039;wall&#039;", "description": null},
        ]}),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    Json(reply).into_response()
}

fn choose(researcher: &Researcher, service: SearchService) {
    researcher.study.owner.settings.lock().web.search = Some(service);
}

#[tokio::test]
async fn with_nothing_set_up_wikipedia_is_searched_in_the_querys_language_and_the_report_says_so() {
    let site = Site::start(services).await;
    let researcher = Researcher::of(&site).await;
    let text = researcher.search("quay & wall #1").await.unwrap();
    assert!(text.starts_with("Searched Wikipedia. The rest of the web was not searched"), "{text}");
    assert!(
        text.contains(&format!("S1 Quay\n{}/wikipedia/en/wiki/What_is_a_quay%3F\nA quay 'wall'", site.url)),
        "{text}"
    );
    researcher.search("码头").await.unwrap();
    let hits = site.hits();
    assert_eq!(hits[0].path, "/wikipedia/en/w/rest.php/v1/search/page?q=quay+%26+wall+%231&limit=8");
    assert!(hits[0].headers["user-agent"].to_str().unwrap().starts_with("Retinue/"));
    assert!(hits[1].path.starts_with("/wikipedia/zh/"));
    assert!(findings(&researcher.archive(), "A report.").contains("Searched: Wikipedia only, not the whole web."));
    assert!(findings(&researcher.archive(), "一份报告。").contains("搜索范围：仅维基百科，没有搜索全网。"));
}

#[tokio::test]
async fn each_service_is_asked_in_its_own_way_and_read_alike() {
    use SearchService::*;
    let site = Site::start(services).await;
    let researcher = Researcher::of(&site).await;
    for name in ["tavily", "brave", "bocha"] {
        researcher.keys.set(&format!("search:{name}"), Some(format!("{name}-key")), true).await.unwrap();
    }
    for (service, header, value) in [
        (TavilyTrial, "x-tavily-access-mode", "keyless"),
        (Tavily, "authorization", "Bearer tavily-key"),
        (Brave, "x-subscription-token", "brave-key"),
        (Bocha, "authorization", "Bearer bocha-key"),
        (Searxng, "accept", "*/*"),
    ] {
        choose(&researcher, service);
        let text = researcher.search("quay").await.unwrap();
        assert!(
            text.contains("\n\nS1 Quay\nhttps://news.example/quay\nShips & boats\n\nThese are excerpts"),
            "{service:?}: {text}"
        );
        let hit = site.hits().pop().unwrap();
        assert_eq!(hit.headers[header], value);
        assert!(hit.body["query"] == "quay" || hit.path.contains("q=quay"));
        assert_eq!(hit.headers.contains_key("authorization"), header == "authorization");
    }
}

#[tokio::test]
async fn a_failing_service_says_what_to_do_and_wikipedia_stands_in() {
    use SearchService::*;
    for (service, status, code, advice) in [
        (Tavily, 401, FailureCode::BadKey, "did not accept the key"),
        (Tavily, 432, FailureCode::OutOfCredit, "used up"),
        (TavilyTrial, 429, FailureCode::Busy, "shared limit"),
        (Searxng, 403, FailureCode::Provider, "search.formats"),
        (Searxng, 200, FailureCode::Provider, "other than search results"),
        (Brave, 200, FailureCode::BadKey, "has no key"),
    ] {
        let refusal = move |hit: &Hit| match hit.path.starts_with("/wikipedia") {
            true => services(hit),
            false => (StatusCode::from_u16(status).unwrap(), "<html>the-key").into_response(),
        };
        let site = Site::start(refusal).await;
        let researcher = Researcher::of(&site).await;
        researcher.keys.set("search:tavily", Some("the-key".into()), true).await.unwrap();
        choose(&researcher, service);
        let text = researcher.search("quay").await.unwrap();
        assert!(
            text.starts_with("Searched Wikipedia.") && text.contains(advice) && !text.contains("the-key"),
            "{text}"
        );
        let settings = researcher.study.owner.settings();
        assert_eq!(researcher.web.test_search(&settings, service).await.unwrap_err().code, code);
    }
    let down = Site::start(|_| StatusCode::BAD_GATEWAY.into_response()).await;
    let researcher = Researcher::of(&down).await;
    assert_fails(researcher.search("quay").await, "Wikipedia answered 502");
    assert_fails(researcher.search(" ").await, "a few keywords");
}

#[tokio::test]
async fn the_persons_folder_is_searched_too_without_its_secrets() {
    let site = Site::start(services).await;
    let researcher = Researcher::of(&site).await;
    let desk = &researcher.study.desk;
    desk.put("shopping.txt", "Milk and a new budget");
    desk.put("secrets.json", "quay budget password");
    desk.put(".hidden/notes.txt", "quay budget password");
    assert!(!researcher.search("the quay budget").await.unwrap().contains("password"));
    assert!(!researcher.cx.files.has_read_persons_files());

    let notes =
        desk.put("port/minutes.md", "Apologies were heard.\nThe Quay budget is 40 million.\nAny other business.");
    desk.put("saved.html", "<p>The budget for the <b>quay</b> doubled.</p>");
    desk.put("纪要.txt", encoding_rs::GBK.encode("会议决定，新码头的预算为四千万元，由港务局负责。").0);
    let text = researcher.search("the quay budget").await.unwrap();
    assert!(text.starts_with("Searched Wikipedia and the person's folder."), "{text}");
    assert!(text.contains(&format!("minutes.md\n{}\nThe Quay budget is 40 million.\n", notes.display())), "{text}");
    assert!(text.contains("doubled") && !text.contains("Milk"), "{text}");
    assert!(researcher.cx.files.has_read_persons_files());
    assert!(researcher.search("码头 预算").await.unwrap().contains("四千万元"));
}

#[tokio::test]
async fn a_search_waits_only_while_the_person_is_choosing_a_service() {
    let site = Site::start(services).await;
    let researcher = Researcher::of(&site).await;
    researcher.web.hold_search(true);
    let choosing = async {
        // A second request makes a whole round trip while the search stands still.
        let _ = researcher.fetch(site.at("/elsewhere")).await;
        assert_eq!(site.hits().len(), 1);
        choose(&researcher, SearchService::TavilyTrial);
        researcher.web.hold_search(false);
    };
    let (text, ()) = tokio::join!(researcher.search("quay"), choosing);
    assert!(text.unwrap().starts_with("Searched Tavily."));

    researcher.web.hold_search(true);
    assert!(tokio::time::timeout(std::time::Duration::from_secs(25), researcher.search("quay")).await.is_ok());
}
