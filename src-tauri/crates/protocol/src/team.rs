//! The assistant and her specialists, as the team page shows them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One text in both of the window's languages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Bilingual {
    pub en: String,
    pub zh: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Member {
    /// A role's id, `assistant` or `reviewer`.
    pub id: String,
    pub name: Bilingual,
    pub title: Bilingual,
    pub city: Bilingual,
    /// What they deliver, in one line.
    pub delivers: Bilingual,
    /// Markdown.
    pub persona: String,
    /// SVG, to be shown only as an image.
    pub avatar: String,
    pub background: bool,
    pub read_only: bool,
    pub skills: Vec<String>,
    /// Whether the person's own file replaces or adds it.
    pub custom: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Team {
    pub assistant: Member,
    pub roles: Vec<Member>,
    pub reviewer: Member,
    /// Files that could not be loaded, each with the reason. Their last good versions stay in use.
    pub problems: Vec<String>,
}

commands! {
    "team" ReadTeam {} -> Team;
    /// Replaces a member's persona. `None` brings the built-in one back.
    "set_persona" SetPersona { member: String, persona: Option<String> } -> Team;
}
