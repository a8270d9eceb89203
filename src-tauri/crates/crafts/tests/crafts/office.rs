use retinue_protocol::Scope;
use serde_json::{Value, json};

use crate::studio::{Studio, saved};

/// As after a crash: the same call, under the same key.
async fn call_twice(studio: &Studio, name: &str, arguments: Value) -> String {
    let tool = retinue_crafts::tools(&studio.keys).into_iter().find(|tool| tool.spec().name == name).unwrap();
    let first = tool.run(&studio.cx.for_call(name), &arguments.to_string()).await.unwrap();
    assert_eq!(tool.run(&studio.cx.for_call(name), &arguments.to_string()).await.unwrap(), first);
    first
}

#[tokio::test]
async fn a_mend_or_an_edit_that_runs_again_is_applied_once() {
    let studio = Studio::new(Scope::Change).await;
    studio.call("make_deck", json!({"output": "a.pptx", "slides": [{"title": "A"}, {"title": "B"}]})).await.unwrap();
    let mend = json!({"output": "a.pptx", "mend": {"2": [{"title": "C"}, {"title": "D"}]}});
    assert!(call_twice(&studio, "make_deck", mend).await.contains("3 slides"));

    let edit = json!({"path": "a.pptx", "edits": [{"op": "delete_slide", "slide": 1}]});
    let path = saved(&call_twice(&studio, "edit_office", edit).await);
    let text = retinue_tools::preview(&path).await.unwrap();
    assert_eq!(format!("{text:?}").matches("Slide ").count(), 2, "{text:?}");
}

#[tokio::test]
async fn making_a_deck_again_does_not_overwrite_what_the_person_changed() {
    let studio = Studio::new(Scope::Change).await;
    let deck = json!({"output": "a.pptx", "slides": [{"title": "A"}]});
    let path = saved(&studio.call("make_deck", deck.clone()).await.unwrap());
    std::fs::write(&path, "the person's version").unwrap();
    assert!(studio.call("make_deck", deck).await.unwrap_err().to_string().contains("changed"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "the person's version");
}
