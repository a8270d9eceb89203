//! The built-in roles against the tools and skills that the whole app brings.

use retinue_harness::{Scratch, Setup, delegates};
use retinue_testkit::{Script, Seen};
use serde_json::json;

#[tokio::test]
async fn every_role_is_offered_each_tool_that_it_names() {
    let scratch = Scratch::default();
    let cast = retinue_team::Roster::with_shared_skills(&scratch.home(), None).snapshot();
    let tasks: Vec<_> =
        cast.roles().iter().map(|role| json!({"task": role.id, "role": role.id, "after": []})).collect();
    let script = move |seen: &Seen| match seen.is_assistant() {
        true => delegates(seen, json!(tasks)),
        false => Script::say("Done."),
    };
    let mut desk = Setup::default().install(retinue_app::install).start(script).await;
    desk.ask("Everyone, please.").await;
    for role in cast.roles() {
        let first = desk.requests_for(&role.id).remove(0);
        for tool in &role.tools {
            assert!(first.tool_names().contains(&tool.as_str()), "{} has no {tool}", role.id);
        }
        assert!(role.skills.iter().all(|skill| first.contains(skill)), "{} is not told of its skills", role.id);
    }
}
