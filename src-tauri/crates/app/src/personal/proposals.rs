//! She proposes; the person sees the diff, decides, and can revert.

use async_trait::async_trait;
use retinue_engine::{AssistantTool, Engine, Extensions, TurnCall};
use retinue_ledger::personal::ProposalRecord;
use retinue_protocol::text::one_line;
use retinue_protocol::{
    Failure, Topic,
    calendar::CalendarEvent,
    message::ToolSpec,
    prompts::{Action, Question},
    proposals::{DecideProposal, ListProposals, Proposal, ProposalKind, ProposalState},
};
use retinue_tools::{Effect, ToolError, parse, text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    announce, require_persons_message,
    subjects::{Subject, event_text},
};

const REASON_BYTES: usize = 400;

pub(super) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(Propose);
    extensions.command(|engine, ListProposals {}| async move { Ok(engine.ledger.reader().proposals().await?) });
    extensions
        .command(|engine, DecideProposal { proposal, state }| async move { decide(&engine, proposal, state).await });
}

async fn decide(engine: &Engine, id: i64, state: ProposalState) -> Result<(), Failure> {
    use ProposalState::{Applied, Declined, Open, Reverted};
    static ONE_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _deciding = ONE_AT_A_TIME.lock().await;
    let ProposalRecord { proposal, target, before, after } = engine.ledger.reader().proposal(id).await?;
    let change = match (proposal.state, state) {
        (old, new) if old == new => return Ok(()),
        (Open, Declined) => None,
        (Open | Declined | Reverted, Applied) => Some((before, after)),
        (Applied, Reverted) => Some((after, before)),
        _ => return Err(Failure::refused("That proposal has been decided otherwise in the meantime.")),
    };
    if let Some((expected, wanted)) = change {
        let subject = Subject { engine, kind: proposal.kind, target: &target };
        // It is already as wanted after a crash between the change and its record.
        let current = subject.read().await?;
        if current != wanted && current != expected {
            let message = format!("{} has been changed since, and that change would be lost.", proposal.name);
            return Err(Failure::refused(format!("{message} Revert it first, or edit it yourself.")));
        }
        subject.write(wanted).await?;
    }
    engine.ledger.person().mark_proposal(id, state).await?;
    [Topic::Proposals, Topic::Team].into_iter().for_each(|topic| announce(engine, topic));
    Ok(())
}

fn diff(name: &str, before: Option<&str>, after: Option<&str>) -> Result<String, ToolError> {
    let diff = text::diff(name, before.unwrap_or_default().as_bytes(), after.unwrap_or_default().as_bytes());
    diff.ok_or_else(|| ToolError::failed("That is not plain text."))
}

async fn record(call: &TurnCall, record: ProposalRecord) -> Result<i64, ToolError> {
    let id = call.engine.ledger.assistant(call.conversation.id.clone()).propose(record).await?;
    announce(&call.engine, Topic::Proposals);
    Ok(id)
}

pub(super) async fn record_event_change(
    call: &TurnCall,
    before: &CalendarEvent,
    after: Option<&CalendarEvent>,
) -> Result<(), ToolError> {
    let shown = |CalendarEvent { title, place, notes, timing, minutes, reminders, .. }: &CalendarEvent| {
        let when = format!("{} {}", timing.start.replace('T', " "), timing.zone.as_deref().unwrap_or_default());
        let repeat = timing.repeat.clone().unwrap_or_default();
        let except = timing.except.iter().map(|start| format!("not {}", start.replace('T', " ")));
        let reminders = reminders.iter().map(|minutes| format!("reminder {minutes} min before"));
        let lines = [title.clone(), when, format!("{minutes} min"), repeat, place.clone(), notes.clone()];
        let lines = lines.into_iter().chain(except).chain(reminders).filter(|line| !line.is_empty());
        lines.map(|line| line + "\n").collect::<String>()
    };
    let proposal = Proposal {
        proposal: 0,
        kind: ProposalKind::Event,
        name: before.title.clone(),
        reason: String::new(),
        diff: diff("event", Some(&shown(before)), after.map(shown).as_deref())?,
        state: ProposalState::Applied,
        at: call.engine.now(),
    };
    let (target, before, after) = (before.uid.clone(), Some(event_text(before)), after.map(event_text));
    record(call, ProposalRecord { proposal, target, before, after }).await.map(drop)
}

struct Propose;

#[async_trait]
impl AssistantTool for Propose {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        ToolSpec::new(
            "propose",
            "Propose a change to Retinue; the person sees the diff and decides. text is the whole new content; with \
             none, you get the current one. skill: a SKILL.md (front matter name, description; then steps). role: a \
             role.md (front matter name, title, delivers, read_only, tools; then a persona). persona: name is \
             assistant or a role. setting: name is a path such as budget.daily_usd or web.allow_hosts, text is JSON.",
            json!({"type": "object", "required": ["kind", "name"], "properties": {
                "kind": {"type": "string", "enum": ["skill", "role", "persona", "setting"]},
                "name": text, "text": text, "reason": text,
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            kind: ProposalKind,
            name: String,
            text: Option<Value>,
            reason: Option<String>,
        }
        let (Arguments { kind, name, text, reason }, engine) = (parse(arguments)?, &call.engine);
        let subject = Subject { engine, kind, target: &name };
        let before = subject.read().await?;
        let text = text.map(|text| text.as_str().map_or_else(|| text.to_string(), str::to_owned));
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
            return Ok(before.unwrap_or_else(|| "The person has none of that name.".into()));
        };
        require_persons_message(call)?;
        let after = subject.checked(&text)?;
        if after == before {
            return Ok("It is like that already.".into());
        }
        let diff = diff(&name, before.as_deref(), after.as_deref())?;
        let proposal = Proposal {
            proposal: 0,
            kind,
            name: name.clone(),
            reason: one_line(text::head(&reason.unwrap_or_default(), REASON_BYTES)),
            diff: diff.clone(),
            state: ProposalState::Open,
            at: engine.now(),
        };
        let id = record(call, ProposalRecord { proposal, target: name.clone(), before, after }).await?;

        let action = Action::Proposal { of: kind, name, diff };
        match call.cx.permit(Question { action, cautions: Vec::new(), lasting: false }, None).await {
            Ok(()) => decide(engine, id, ProposalState::Applied).await?,
            Err(ToolError::Denied) => {
                decide(engine, id, ProposalState::Declined).await?;
                return Err(ToolError::Denied);
            }
            Err(ToolError::Unanswered) => {
                return Ok("Not applied: nobody answered. It waits on the Proposals page.".into());
            }
            Err(error) => return Err(error),
        }
        Ok("Applied. The person can revert it on the Proposals page.".into())
    }
}
