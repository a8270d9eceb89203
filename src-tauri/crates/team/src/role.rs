//! One role, and how a `role.md` describes it.

use retinue_protocol::{
    providers::ModelChoice,
    team::{Bilingual, Member},
};
use yaml_serde::Value;

use crate::{Skill, document::Document};

pub const ASSISTANT: &str = "assistant";
pub const REVIEWER: &str = "reviewer";

const FIELDS: &str = "name, title, city, delivers, background, read_only, overlaps, keywords, tools and model";

/// The writers that a role may run beside. Two overlap only if each admits the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Overlaps {
    All,
    /// Role ids, with `itself` for a second task of the same role.
    Only(Vec<String>),
}

impl Overlaps {
    pub fn admits(&self, own_id: &str, other_id: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.iter().any(|id| id == other_id || (id == "itself" && own_id == other_id)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Role {
    pub id: String,
    pub name: Bilingual,
    pub title: Bilingual,
    pub city: Bilingual,
    pub delivers: Bilingual,
    pub background: bool,
    pub read_only: bool,
    pub overlaps: Overlaps,
    /// In lower case.
    pub keywords: Vec<String>,
    /// Beyond those that every sub-agent has.
    pub tools: Vec<String>,
    /// The names of the skills in the role's own folder.
    pub skills: Vec<String>,
    pub model: Option<ModelChoice>,
    pub persona: String,
    /// SVG.
    pub avatar: String,
    /// Whether a file of the person's replaces or adds it.
    pub custom: bool,
    pub(crate) own_skills: Vec<Skill>,
}

impl Role {
    /// A foreground writer that overlaps with nobody, like a task with no role.
    pub(crate) fn blank(id: &str) -> Self {
        let words = id.replace('-', " ");
        let mut letters = words.chars();
        let title = both(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect());
        Self {
            id: id.to_owned(),
            name: title.clone(),
            title,
            city: Bilingual::default(),
            delivers: Bilingual::default(),
            background: false,
            read_only: false,
            overlaps: Overlaps::Only(Vec::new()),
            keywords: Vec::new(),
            tools: Vec::new(),
            skills: Vec::new(),
            model: None,
            persona: String::new(),
            avatar: String::new(),
            custom: false,
            own_skills: Vec::new(),
        }
    }

    /// Lays a role file over this role. What the file leaves out stays as it is.
    pub(crate) fn amended(mut self, text: &str) -> Result<Self, String> {
        let document = Document::split(text)?;
        for (key, value) in document.fields()? {
            self.set(&key, value).map_err(|expected| format!("`{key}` {expected}"))?;
        }
        if !document.body.is_empty() {
            self.persona = document.body.to_owned();
        }
        if self.persona.is_empty() {
            return Err("there is no persona; write it below the front matter".into());
        }
        Ok(self)
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match key {
            "name" => self.name = bilingual(value)?,
            "title" => self.title = bilingual(value)?,
            "city" => self.city = bilingual(value)?,
            "delivers" => self.delivers = bilingual(value)?,
            "background" => self.background = flag(&value)?,
            "read_only" => self.read_only = flag(&value)?,
            "keywords" => self.keywords = words(&value)?,
            "tools" => self.tools = words(&value)?,
            "overlaps" => {
                let ids = words(&value)?;
                self.overlaps = if ids.iter().any(|id| id == "all") { Overlaps::All } else { Overlaps::Only(ids) };
            }
            "model" => {
                self.model = yaml_serde::from_value(value).map_err(|_| "should be `{ provider: …, model: … }`")?;
            }
            _ => return Err(format!("is not a field of a role; the fields are {FIELDS}")),
        }
        Ok(())
    }

    /// Adds skills, which replace those of the same name.
    pub(crate) fn learn(&mut self, skills: Vec<Skill>) {
        self.own_skills.retain(|own| skills.iter().all(|skill| skill.name != own.name));
        self.own_skills.extend(skills);
        self.skills = self.own_skills.iter().map(|skill| skill.name.clone()).collect();
    }

    pub(crate) fn member(&self) -> Member {
        Member {
            id: self.id.clone(),
            name: self.name.clone(),
            title: self.title.clone(),
            city: self.city.clone(),
            delivers: self.delivers.clone(),
            persona: self.persona.clone(),
            avatar: if self.avatar.is_empty() { monogram(&self.name.en) } else { self.avatar.clone() },
            background: self.background,
            read_only: self.read_only,
            skills: self.skills.clone(),
            custom: self.custom,
        }
    }
}

fn both(text: String) -> Bilingual {
    Bilingual { en: text.clone(), zh: text }
}

fn bilingual(value: Value) -> Result<Bilingual, &'static str> {
    const EXPECTED: &str = "should be text, or `{ en: …, zh: … }`";
    match value {
        Value::String(text) => Ok(both(text.trim().to_owned())),
        Value::Mapping(texts) => {
            let text = |language: &str| {
                let is_language = |key: &Value| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(language));
                texts.iter().find(|(key, _)| is_language(key)).and_then(|(_, text)| text.as_str())
            };
            let (en, zh) = (text("en"), text("zh"));
            Ok(Bilingual { en: en.or(zh).ok_or(EXPECTED)?.to_owned(), zh: zh.or(en).ok_or(EXPECTED)?.to_owned() })
        }
        _ => Err(EXPECTED),
    }
}

fn flag(value: &Value) -> Result<bool, &'static str> {
    let spelt = || match value.as_str()?.to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    };
    value.as_bool().or_else(spelt).ok_or("should be true or false")
}

/// A YAML list, or one text with commas between its items.
fn words(value: &Value) -> Result<Vec<String>, &'static str> {
    match value {
        Value::Null => Ok(Vec::new()),
        Value::Number(number) => Ok(vec![number.to_string()]),
        Value::String(text) => {
            let items = text.split([',', '，', '、', ';', '；']).map(str::trim).filter(|item| !item.is_empty());
            Ok(items.map(str::to_lowercase).collect())
        }
        Value::Sequence(items) => Ok(items.iter().map(words).collect::<Result<Vec<_>, _>>()?.concat()),
        _ => Err("should be a list of words"),
    }
}

/// The avatar of a role that brings none.
fn monogram(name: &str) -> String {
    let initial: String = name.chars().filter(|c| c.is_alphanumeric()).take(1).flat_map(char::to_uppercase).collect();
    let hue = name.chars().map(u32::from).fold(0, |hue, code| (hue * 31 + code) % 360);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96"><circle cx="48" cy="48" r="48" fill="hsl({hue},42%,84%)"/><text x="48" y="63" text-anchor="middle" font-family="sans-serif" font-size="42" font-weight="600" fill="hsl({hue},38%,28%)">{initial}</text></svg>"#
    )
}
