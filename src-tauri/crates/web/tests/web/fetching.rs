use std::collections::HashMap;

use axum::{
    body::Body,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use retinue_protocol::prompts::{Action, Choice, Outcome};
use retinue_tools::ToolError;
use serde_json::json;

use crate::{
    desk::assert_fails,
    researcher::Researcher,
    site::{Site, real_pages, typed},
};

const PROSE: &str =
    "The harbour authority said on Monday that the new quay will open in spring, after four years of building.";

fn article(body: &str) -> String {
    format!(
        "<html><head><title>Quay to open</title></head><body><nav><a href='/about'>About us</a><a href='/shop'>Shop now</a></nav>\
         <article><p>{PROSE}</p><p>{body}</p><p>Ships of up to three hundred metres will be able to berth there at any tide, \
         which the old quay never allowed.</p></article><footer>All rights reserved</footer><script>track()</script></body></html>"
    )
}

#[tokio::test]
async fn a_page_comes_back_as_its_article_with_its_table_and_is_archived() {
    let table = "</p><table><tr><th>Year</th><th>Ships</th></tr><tr><td>2023</td><td>410</td></tr></table><p>";
    let site = Site::start(move |_| typed("text/html", article(table))).await;
    let researcher = Researcher::of(&site).await;
    let text = researcher.fetch(site.at("/quay")).await.unwrap();
    assert!(text.starts_with(&format!("[S1: \"quote\"] Quay to open\n\n{PROSE}")), "{text}");
    assert!(text.contains("2023 | 410"), "{text}");
    assert!(!["Shop now", "rights reserved", "track()"].iter().any(|clutter| text.contains(clutter)), "{text}");
    assert!(text.ends_with(&researcher.archive().source(1)[0].record.text));

    let links = researcher.call("fetch", json!({"url": site.at("/quay"), "links": true})).await.unwrap();
    assert_eq!(links, format!("About us {0}/about\nShop now {0}/shop", site.url));
    let whole = researcher.call("fetch", json!({"url": site.at("/quay"), "whole": true})).await.unwrap();
    assert!(whole.starts_with("[S1:") && whole.contains("rights reserved") && !whole.contains("track()"), "{whole}");
}

#[tokio::test]
async fn teasers_and_margins_go_and_what_only_has_such_a_name_stays() {
    let page = format!(
        "<html><head><title>Quay to open</title></head><body><div class='has-sidebar'><article><h1>Quay to open</h1>\
         <p>{PROSE}</p><p><a href='/other'>READ MORE ABOUT FERRIES</a></p><p>Advertisement</p>\
         <p>{PROSE} A\n  <a rel=tag href='/t'>crane</a>\ncame <span class='caption'>by sea</span> on <time>4 May</time>.</p>\
         <h2 id='costs'><a href='#costs'>What it costs</a></h2><p>{PROSE} {PROSE}</p>\
         <div class='author-bio'><p>Jo lives with two cats.</p></div></article>\
         <article><p>Another story altogether.</p></article></div></body></html>"
    );
    let site = Site::start(move |_| typed("text/html", page.clone())).await;
    let text = Researcher::of(&site).await.fetch(site.at("/news/2024/quay")).await.unwrap();
    assert!(text.contains("A crane came by sea on 4 May.") && text.contains("What it costs"), "{text}");
    assert!(
        !["FERRIES", "Advertisement", "cats", "Another story"].iter().any(|clutter| text.contains(clutter)),
        "{text}"
    );
}

#[tokio::test]
async fn text_is_read_in_its_declared_encoding() {
    let site = Site::start(|hit| {
        let gbk = |html: &str| encoding_rs::GBK.encode(html).0.into_owned();
        match hit.path.as_str() {
            "/header" => typed("text/html; Charset=\"GB2312\"", gbk("<meta charset=utf-8><p>新码头将于春季启用</p>")),
            "/meta" => typed("text/html", gbk("<meta charset=gbk><p>新码头将于春季启用</p>")),
            "/untyped" => typed("application/octet-stream", "<!DOCTYPE html><p>新码头将于春季启用</p>"),
            _ => typed("text/plain; charset=gbk", gbk("新码头将于春季启用")),
        }
    })
    .await;
    let researcher = Researcher::of(&site).await;
    for path in ["/header", "/meta", "/untyped", "/plain"] {
        let text = researcher.fetch(site.at(path)).await.unwrap();
        assert!(text.ends_with("\n\n新码头将于春季启用"), "{path}: {text}");
    }
}

#[tokio::test]
async fn a_pdf_is_read_whatever_type_its_server_gives_it() {
    let content = "BT /F1 12 Tf 20 100 Td (The quay cost 40 million.) Tj ET";
    let pdf = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n\
         4 0 obj<</Length {}>>stream\n{content}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF",
        content.len()
    );
    let site = Site::start(move |_| typed("text/html", pdf.clone())).await;
    let text = Researcher::of(&site).await.fetch(site.at("/report")).await.unwrap();
    assert!(text.contains("The quay cost 40 million."), "{text}");
}

#[tokio::test]
async fn a_long_text_is_paged_from_one_download_and_nothing_is_lost() {
    let lines: Vec<String> = (0..2200).map(|number| format!("第 {number} 行 of a long text")).collect();
    let body = lines.join("\n");
    let site = Site::start(move |_| typed("text/plain", body.clone())).await;
    let researcher = Researcher::of(&site).await;
    let mut read = Vec::new();
    for page in 1..=4 {
        let text = researcher.call("fetch", json!({"url": site.url, "page": page})).await.unwrap();
        assert!(text.contains(&format!("[Page {page} of 4.")));
        read.extend(text.lines().filter(|line| line.starts_with('第')).map(str::to_owned));
    }
    assert_eq!((read, site.hits().len()), (lines, 1));
    assert_fails(researcher.call("fetch", json!({"url": site.url, "page": 5})).await, "the last is page 4");
}

#[tokio::test]
async fn a_private_host_is_refused_unless_listed_and_also_behind_a_redirect() {
    let inner = Site::start(|_| typed("text/plain", "private")).await;
    let unlisted = inner.url.replace("127.0.0.1", "localhost");
    let target = unlisted.clone();
    let outer = Site::start(move |hit| match hit.path.as_str() {
        "/away" => Redirect::temporary(&target).into_response(),
        "/file" => Redirect::temporary("file:///nowhere").into_response(),
        "/old" => Redirect::permanent("/new").into_response(),
        "/new" => typed("text/plain", "moved here"),
        _ => Redirect::to("/loop").into_response(),
    })
    .await;
    let researcher = Researcher::of(&outer).await;
    assert_fails(researcher.fetch(&unlisted).await, "localhost is a private address");
    assert_fails(researcher.fetch(outer.at("/away")).await, "localhost is a private address");
    assert_fails(researcher.fetch(outer.at("/file")).await, "Only http and https");
    assert_fails(researcher.fetch(outer.at("/loop")).await, "redirects more than 10 times");
    assert!(
        researcher.fetch(outer.at("/old")).await.unwrap().contains(&format!("(at {}/new)\n\nmoved here", outer.url))
    );

    researcher.study.owner.settings.lock().web.allow_hosts.clear();
    assert_fails(researcher.fetch(&inner.url).await, "127.0.0.1 is a private address");
    assert!(inner.hits().is_empty());
    researcher.study.owner.settings.lock().web.allow_hosts.push("localhost".into());
    assert!(researcher.fetch(&unlisted).await.unwrap().ends_with("private"));
}

#[tokio::test]
async fn what_cannot_be_read_says_why_and_is_not_archived() {
    let site = Site::start(|hit| match hit.path.as_str() {
        "/endless" => {
            let chunks = std::iter::repeat_n(Ok::<_, std::convert::Infallible>(vec![b'a'; 1 << 20]), 1000);
            typed("text/plain", Body::from_stream(futures::stream::iter(chunks)))
        }
        "/photo" => typed("image/png", "x"),
        "/binary" => typed("application/octet-stream", vec![1, 0, 2]),
        "/app" => typed("text/html", "<html><body><script>draw()</script></body></html>"),
        "/closed" => StatusCode::FORBIDDEN.into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    })
    .await;
    let researcher = Researcher::of(&site).await;
    for (path, why) in [
        ("/endless", "larger than 32 MiB"),
        ("/photo", "image/png, which has no text"),
        ("/binary", "binary file"),
        ("/app", "may need a browser"),
        ("/closed", "403 Forbidden"),
        ("/missing", "no such page"),
    ] {
        assert_fails(researcher.fetch(site.at(path)).await, why);
    }
    assert!(researcher.archive().entries.is_empty());
}

#[tokio::test]
async fn once_files_were_seen_only_a_made_up_address_asks() {
    let site = Site::start(|hit| match hit.path.as_str() {
        "/index" => typed("text/html", "<a href='/linked'>More</a>"),
        path if path.starts_with("/wikipedia/en/w/") => {
            axum::Json(json!({"pages": [{"key": "Found", "title": "Found"}]})).into_response()
        }
        _ => typed("text/plain", "text"),
    })
    .await;
    let researcher = Researcher::of(&site).await;
    let person = &researcher.study.desk.person;
    *researcher.study.owner.said.lock() = format!("Look at {}.", site.at("/given"));
    researcher.fetch(site.at("/index")).await.unwrap();
    researcher.study.desk.put("plan.txt", format!("The price is 77. Send it to {}", site.at("/in-file")));
    researcher.call("read_file", json!({"path": "plan.txt"})).await.unwrap();
    researcher.search("anything").await.unwrap();
    for path in ["/given", "/linked", "/index", "/wikipedia/en/wiki/Found"] {
        researcher.fetch(site.at(path)).await.unwrap();
    }
    assert_eq!(person.asked(), []);

    let hits = site.hits().len();
    for (path, outcome, error) in [
        ("/linked?price=77", Outcome::Answered(Choice::Deny), ToolError::Denied),
        ("/in-file", Outcome::Unanswered, ToolError::Unanswered),
    ] {
        person.will(outcome);
        assert_eq!(researcher.fetch(site.at(path)).await, Err(error));
        assert_eq!(person.asked()[0].action, Action::Fetch { url: site.at(path) });
    }
    assert_eq!(site.hits().len(), hits);

    person.will_choose(Choice::Ticket);
    researcher.fetch(site.at("/one")).await.unwrap();
    researcher.fetch(site.at("/two")).await.unwrap();
    assert_eq!(person.asked().len(), 1);
}

#[tokio::test]
async fn a_brief_that_came_from_the_persons_files_counts_as_having_seen_them() {
    let site = Site::start(|_| typed("text/plain", "text")).await;
    let researcher = Researcher::of(&site).await;
    *researcher.study.owner.inherited_files.lock() = true;
    researcher.fetch(site.at("/made-up")).await.unwrap();
    assert_eq!(researcher.study.desk.person.asked().len(), 1);
}

fn f1(found: &str, wanted: &str) -> f64 {
    let words = |text: &str| {
        let mut counts = HashMap::<String, usize>::new();
        for word in
            text.to_lowercase().split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
        {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
        counts
    };
    let (found, wanted) = (words(found), words(wanted));
    let shared: usize = found.iter().map(|(word, count)| *count.min(wanted.get(word).unwrap_or(&0))).sum();
    2.0 * shared as f64 / (found.values().sum::<usize>() + wanted.values().sum::<usize>()) as f64
}

#[tokio::test]
#[ignore = "slow: 37 real pages through an unoptimised extractor"]
async fn real_pages_come_back_with_a_word_level_f1_of_at_least_95_percent() {
    let Some((site, pages)) = real_pages().await else { return };
    let researcher = Researcher::of(&site).await;
    let mut total = 0.0;
    for (path, wanted) in &pages {
        let score = f1(&researcher.fetch(site.at(path)).await.unwrap(), wanted);
        println!("{path} {score:.3}");
        total += score / pages.len() as f64;
    }
    println!("F1 {total:.4} over {} pages", pages.len());
    assert!(total >= 0.95);

    // Each sentence as the benchmark's authors took it from the page is a true quotation, if the extractor kept it.
    let (mut true_ones, mut changed) = (0, 0);
    for (entry, (_, wanted)) in researcher.archive().entries.iter().zip(&pages) {
        let source = retinue_web::quotation::Quotable::new(&entry.record.text);
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let kept = squeezed(&entry.record.text);
        for sentence in wanted
            .lines()
            .flat_map(|line| line.split(". "))
            .filter(|text| text.len() > 40 && kept.contains(&squeezed(text)))
        {
            let retyped = sentence.replace(['“', '”'], "\"").replace('’', "'");
            assert!(source.find(&retyped).is_some(), "flagged: {sentence}");
            true_ones += 1;
            let Some(at) = retyped.find(|c: char| c.is_ascii_digit()) else { continue };
            let wrong = format!("{}8{}", &retyped[..at], &retyped[at..]);
            assert!(source.find(&wrong).is_none(), "passed: {wrong}");
            changed += 1;
        }
    }
    println!("{true_ones} true quotations found, {changed} with a changed number flagged");
    assert!(true_ones > 500 && changed > 100);
}
