//! The things that a proposal can change, each read, checked and written as one text.

use std::path::PathBuf;

use retinue_engine::{Engine, blocking};
use retinue_protocol::{Failure, calendar::CalendarEvent, proposals::ProposalKind, settings::Settings};
use retinue_team::{Roster, check_skill};
use retinue_tools::text::Text;
use serde_json::Value;

use super::calendar;

const MOST_BYTES: usize = 64 << 10;
const ONLY_IN_SETTINGS: &str = "Services' addresses and MCP servers are for the person alone to change, in Settings.";

pub(super) struct Subject<'a> {
    pub engine: &'a Engine,
    pub kind: ProposalKind,
    pub target: &'a str,
}

fn pretty(value: &impl serde::Serialize) -> String {
    format!("{:#}\n", serde_json::json!(value))
}

pub(super) fn event_text(event: &CalendarEvent) -> String {
    pretty(event)
}

/// The settings that send keys to an address or start a program. A diff does not make their danger plain.
fn is_guarded(name: &str) -> bool {
    ["mcp", "providers", "proxy"].contains(&name) || name.contains("url")
}

fn guarded(settings: &Value) -> Vec<&Value> {
    let fields = settings.as_object().into_iter().flatten();
    let values = fields.flat_map(|(name, value)| if is_guarded(name) { vec![value] } else { guarded(value) });
    values.filter(|value| !value.is_null() && value.as_object().is_none_or(|fields| !fields.is_empty())).collect()
}

impl Subject<'_> {
    fn settings(&self) -> Value {
        serde_json::json!(self.engine.settings())
    }

    fn pointer(&self) -> String {
        format!("/{}", self.target.replace('.', "/"))
    }

    fn file(&self) -> Result<PathBuf, Failure> {
        if !retinue_team::is_slug(self.target) {
            return Err(Failure::refused("`name` is lower-case letters, digits and hyphens, as in weekly-report."));
        }
        Ok(match self.kind {
            ProposalKind::Skill => self.engine.home().join("skills").join(self.target).join("SKILL.md"),
            _ => self.engine.roster.role_file(self.target),
        })
    }

    /// `None` if it does not exist.
    pub async fn read(&self) -> Result<Option<String>, Failure> {
        match self.kind {
            ProposalKind::Skill | ProposalKind::Role => {
                let path = self.file()?;
                match blocking(move || std::fs::read(path)).await {
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
                    bytes => {
                        let text = Text::decode(&bytes?).ok_or_else(|| Failure::refused("Its file is not text."))?;
                        Ok(Some(text.into_plain()))
                    }
                }
            }
            ProposalKind::Persona => match self.engine.roster.snapshot().member(self.target) {
                Some(member) => Ok(Some(format!("{}\n", member.persona))),
                None => Err(Failure::refused("`name` is `assistant`, or a role's id.")),
            },
            ProposalKind::Setting => {
                let value = self.settings().pointer(&self.pointer()).cloned().unwrap_or_default();
                if self.target.split('.').any(is_guarded) || !guarded(&value).is_empty() {
                    return Err(Failure::refused(ONLY_IN_SETTINGS));
                }
                Ok((!value.is_null()).then(|| pretty(&value)))
            }
            ProposalKind::Event => match self.engine.ledger.reader().event(self.target).await {
                Err(retinue_ledger::Error::Refused(_)) => Ok(None),
                event => Ok(Some(event_text(&event?))),
            },
        }
    }

    /// What `read` would give once `text` is written. It refuses a text that could not be used.
    pub fn checked(&self, text: &str) -> Result<Option<String>, Failure> {
        let text = format!("{}\n", retinue_tools::text::plain_line_ends(text).trim());
        let verdict = match self.kind {
            _ if text.len() > MOST_BYTES => Err("it is too long".into()),
            ProposalKind::Skill => check_skill(self.target, &text),
            ProposalKind::Role => Roster::check_role(self.target, &text),
            ProposalKind::Persona => Ok(()),
            ProposalKind::Setting => return self.checked_setting(&text),
            ProposalKind::Event => Err("events are changed with `calendar`".into()),
        };
        verdict.map(|()| Some(text)).map_err(|reason| Failure::refused(format!("That cannot be used: {reason}.")))
    }

    fn checked_setting(&self, text: &str) -> Result<Option<String>, Failure> {
        let (before, pointer) = (self.settings(), self.pointer());
        let (section, name) = pointer.rsplit_once('/').unwrap_or_default();
        let mut after = before.clone();
        let Some(section) = after.pointer_mut(section).and_then(Value::as_object_mut) else {
            let sections: Vec<_> = before.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
            return Err(Failure::refused(format!(
                "There is no such setting. The sections are {}.",
                sections.join(", ")
            )));
        };
        section.insert(name.to_owned(), serde_json::from_str(text).unwrap_or_else(|_| text.trim().into()));
        let settings: Settings = serde_json::from_value(after)
            .map_err(|error| Failure::refused(format!("That cannot be used: {error}.")))?;
        let after = serde_json::json!(settings);
        if guarded(&after) != guarded(&before) {
            return Err(Failure::refused(ONLY_IN_SETTINGS));
        }
        Ok(after.pointer(&pointer).filter(|value| !value.is_null()).map(pretty))
    }

    pub async fn write(&self, text: Option<String>) -> Result<(), Failure> {
        let (roster, target) = (self.engine.roster.clone(), self.target.to_owned());
        match self.kind {
            ProposalKind::Skill | ProposalKind::Role => {
                let path = self.file()?;
                blocking(move || roster.store(&path, text.as_deref())).await
            }
            ProposalKind::Persona => blocking(move || roster.set_persona(&target, text.as_deref())).await,
            ProposalKind::Setting => {
                let value = serde_json::from_str(text.as_deref().unwrap_or("null")).map_err(Failure::internal)?;
                self.engine.set_setting(target.split('.').map(Into::into).collect(), value).await.map(drop)
            }
            ProposalKind::Event => match text {
                Some(text) => {
                    let event = serde_json::from_str(&text).map_err(Failure::internal)?;
                    calendar::store(self.engine, event, self.engine.now()).await.map(drop)
                }
                None => calendar::delete(self.engine, target, None).await.map(drop),
            },
        }
    }
}
