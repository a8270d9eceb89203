//! The tools that one attempt may use, under names that every provider accepts.

use std::{collections::HashSet, sync::Arc};

use retinue_protocol::message::ToolSpec;
use rmcp::model::Tool;
use serde_json::{Value, json};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 2000;
const LONGEST_SUMMARY: usize = 160;
/// How many bytes of a prompt the list of servers and tool names may take.
const OVERVIEW_BYTES: usize = 900;
const MOST_FOUND: usize = 6;

pub(crate) struct Listed {
    pub server: String,
    pub tool: Tool,
    pub spec: ToolSpec,
}

pub(crate) struct Catalogue(pub Vec<Arc<Listed>>);

pub(crate) fn is_read_only(tool: &Tool) -> bool {
    tool.annotations.as_ref().is_some_and(|annotations| annotations.read_only_hint == Some(true))
}

/// The start of its description, on one line.
pub(crate) fn summary(tool: &Tool) -> String {
    let line = tool.description.as_deref().unwrap_or_default().trim().lines().next().unwrap_or_default();
    line.split_inclusive(". ").next().unwrap_or_default().trim().chars().take(LONGEST_SUMMARY).collect()
}

impl Catalogue {
    pub(crate) fn new(lists: Vec<(String, Arc<Vec<Tool>>)>) -> Self {
        let mut taken = HashSet::new();
        let mut listed = Vec::new();
        for (server, tools) in &lists {
            for tool in tools.iter() {
                let name = name(server, &tool.name);
                if taken.insert(name.clone()) {
                    let description: String =
                        tool.description.as_deref().unwrap_or_default().chars().take(LONGEST_DESCRIPTION).collect();
                    let spec = ToolSpec::new(name, description, parameters(tool));
                    listed.push(Arc::new(Listed { server: server.clone(), tool: tool.clone(), spec }));
                }
            }
        }
        Self(listed)
    }

    pub(crate) fn prompt_bytes(&self) -> usize {
        self.0.iter().map(|listed| json!(listed.spec).to_string().len()).sum()
    }

    /// By the name that was shown or, where that is unambiguous, by the server's own name for it.
    pub(crate) fn get(&self, name: &str) -> Option<&Arc<Listed>> {
        let mut by_own_name = self.0.iter().filter(|listed| listed.tool.name == name);
        self.0
            .iter()
            .find(|listed| listed.spec.name == name)
            .or(by_own_name.next().filter(|_| by_own_name.next().is_none()))
    }

    /// Each server with as many of its tools' names as its share of the room allows.
    pub(crate) fn overview(&self) -> String {
        let servers: Vec<&[Arc<Listed>]> = self.0.chunk_by(|a, b| a.server == b.server).collect();
        let line = |tools: &&[Arc<Listed>]| {
            let mut room = OVERVIEW_BYTES / servers.len();
            let names = tools.iter().map(|listed| listed.tool.name.as_ref());
            let names: Vec<&str> =
                names.take_while(|name| room.checked_sub(name.len() + 2).map(|left| room = left).is_some()).collect();
            let more = if names.len() < tools.len() {
                format!(" and {} more", tools.len() - names.len())
            } else {
                String::new()
            };
            format!("{}: {}{more}", tools[0].server, names.join(", "))
        };
        servers.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// The best matches in full, then the names of further ones.
    pub(crate) fn find(&self, query: &str) -> String {
        let query = query.to_lowercase();
        let words: Vec<&str> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1).collect();
        let score = |listed: &Listed| {
            let (name, description) = (
                format!("{} {}", listed.server, listed.tool.name).to_lowercase(),
                listed.spec.description.to_lowercase(),
            );
            let is_named = query
                .split([' ', ','])
                .any(|word| word == listed.tool.name.to_lowercase() || word == listed.spec.name.to_lowercase());
            let stems = words.iter().map(|word| word.strip_suffix('s').unwrap_or(word));
            100 * usize::from(is_named)
                + stems
                    .map(|stem| 3 * usize::from(name.contains(stem)) + usize::from(description.contains(stem)))
                    .sum::<usize>()
        };
        let mut matches: Vec<(usize, &Listed)> =
            self.0.iter().map(|listed| (score(listed), &**listed)).filter(|(score, _)| *score > 0).collect();
        matches.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let names = |tools: &mut dyn Iterator<Item = &Listed>| {
            tools.map(|listed| listed.spec.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let Some((best, _)) = matches.first() else {
            return format!("No tool matches. All tools: {}", names(&mut self.0.iter().map(|listed| &**listed)));
        };
        let shown = matches.iter().take(MOST_FOUND).take_while(|(score, _)| score * 2 > *best).count();
        let in_full = matches[..shown].iter().map(|(_, Listed { spec, .. })| {
            format!("{}: {}\nArguments: {}", spec.name, spec.description, spec.parameters)
        });
        let others = (shown < matches.len())
            .then(|| format!("Also: {}", names(&mut matches[shown..].iter().map(|(_, listed)| *listed))));
        in_full.chain(others).collect::<Vec<_>>().join("\n\n")
    }
}

/// `mcp__server__tool`. A name that had to be changed or cut ends in a hash, so that two never become one.
fn name(server: &str, tool: &str) -> String {
    let whole = format!("mcp__{server}__{tool}");
    let mut name: String = whole.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if name != whole || name.len() > LONGEST_NAME || server.contains("__") {
        name.truncate(LONGEST_NAME - 7);
        name = format!("{name}_{}", &blake3::hash(format!("{server}\n{tool}").as_bytes()).to_hex()[..6]);
    }
    name
}

/// Providers refuse a whole request over one schema that is not an object with properties.
fn parameters(tool: &Tool) -> Value {
    let mut schema = (*tool.input_schema).clone();
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.into()
}
