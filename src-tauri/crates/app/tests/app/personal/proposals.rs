use retinue_harness::Setup;
use retinue_protocol::{
    Mode,
    prompts::{Action, Choice},
    proposals::{DecideProposal, ListProposals, ProposalState},
    team::SetPersona,
};
use retinue_testkit::Script;
use serde_json::{Value, json};

use super::Stage;

/// Returns the diff that the person saw.
async fn propose(stage: &mut Stage, proposal: &Value, choice: Choice) -> String {
    stage.cue(Script::call("propose", proposal.clone()));
    stage.desk.send("Could you change that?").await;
    let Action::Proposal { diff, .. } = stage.desk.answer_next(choice).await.question.action else { panic!() };
    stage.desk.settle().await;
    diff
}

/// Everything that a proposal can change.
fn state(stage: &Stage) -> String {
    let (engine, cast) = (&stage.desk.engine, stage.desk.engine.roster.snapshot());
    format!("{:?} {:?} {:?}", engine.settings(), cast.team(), cast.skills_for(None, &[]))
}

#[tokio::test]
async fn each_kind_of_proposal_shows_its_diff_needs_a_yes_even_in_auto_mode_and_can_be_reverted() {
    let mut stage = Stage::with(Setup::default().mode(Mode::Auto)).await;
    let original = state(&stage);
    for (kind, name, text, mark) in [
        ("skill", "memo", json!("---\nname: memo\ndescription: Memos\n---\nLead with the ask."), "Lead with the ask"),
        ("role", "chef", json!("---\nread_only: true\n---\nYou cook."), "You cook."),
        ("persona", "assistant", json!("You are brisk."), "You are brisk."),
        ("setting", "budget.daily_usd", json!("77.5"), "77.5"),
        ("setting", "web.allow_hosts", json!(["printer.test"]), "printer.test"),
    ] {
        let proposal = json!({"kind": kind, "name": name, "text": text, "reason": "You asked."});
        propose(&mut stage, &proposal, Choice::Deny).await;
        assert_eq!(state(&stage), original);

        let diff = propose(&mut stage, &proposal, Choice::Always).await;
        assert!(diff.lines().any(|line| line.starts_with('+') && line.contains(mark)), "{diff}");
        stage.desk.restart().await;
        assert!(state(&stage).contains(mark), "{name}");

        let listed = stage.run(ListProposals {}).await;
        assert_eq!((listed[0].state, listed[1].state), (ProposalState::Applied, ProposalState::Declined));
        stage.run(DecideProposal { proposal: listed[0].proposal, state: ProposalState::Reverted }).await;
        assert_eq!(state(&stage), original, "{name}");
    }
}

#[tokio::test]
async fn an_unanswered_proposal_waits_and_a_later_edit_is_never_lost() {
    let mut stage = Stage::with(Setup::default().config("[permissions]\ntimeout_seconds = 0.01")).await;
    let result =
        stage.call("Be brisk.", "propose", json!({"kind": "persona", "name": "assistant", "text": "Brisk."})).await;
    assert!(result.starts_with("Not applied") && !state(&stage).contains("Brisk."), "{result}");
    stage.run(DecideProposal { proposal: 1, state: ProposalState::Applied }).await;
    assert!(stage.say("Hello").await.system().starts_with("Brisk."));

    stage.run(SetPersona { member: "assistant".into(), persona: Some("My own words.".into()) }).await;
    let revert = stage.desk.engine.run(DecideProposal { proposal: 1, state: ProposalState::Reverted }).await;
    assert!(revert.unwrap_err().message.contains("changed since"));
    assert!(state(&stage).contains("My own words."));
}

#[tokio::test]
async fn what_could_not_work_or_would_send_keys_elsewhere_is_never_put_to_the_person() {
    let mut stage = Stage::new().await;
    let elsewhere = stage.desk.model.url() + "/elsewhere";
    for (kind, name, text, cause) in [
        ("skill", "../roles/x", json!("x"), "lower-case"),
        ("skill", "memo", json!("No front matter."), "description"),
        ("role", "chef", json!("---\nspeed: 3\n---\nx"), "not a field"),
        ("persona", "nobody", json!("x"), "role's id"),
        ("setting", "budget.weekly_usd", json!(1), "unknown field"),
        ("setting", "models.providers.scripted.base_url", json!(elsewhere), "person alone"),
        ("setting", "media.images", json!({"base_url": elsewhere}), "person alone"),
        ("setting", "models", json!({}), "person alone"),
        ("event", "x", json!("{}"), "calendar"),
    ] {
        let result = stage.call("Go on.", "propose", json!({"kind": kind, "name": name, "text": text})).await;
        assert!(result.contains(cause), "{name}: {result}");
    }
    let looser = json!({"kind": "setting", "name": "permissions.mode", "text": "auto"});
    assert!(stage.call_after_a_report("propose", looser).await.contains("this turn has none"));
    assert_eq!(stage.run(ListProposals {}).await, []);
}
