//! The roles that ship inside the binary.

use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};

use crate::{ASSISTANT, REVIEWER, Role, Skill, document};

static FOLDERS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/../../roles");

/// In the order of the team page and of the assistant's prompt.
const IDS: [&str; 13] = [
    ASSISTANT,
    REVIEWER,
    "researcher",
    "analyst",
    "quant",
    "translator",
    "writer",
    "novelist",
    "designer",
    "illustrator",
    "voice-artist",
    "developer",
    "document-engineer",
];

pub(crate) struct BuiltIn {
    pub members: Vec<Arc<Role>>,
    pub problems: Vec<String>,
}

pub(crate) static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    let mut problems = Vec::new();
    let members = IDS.iter().map(|id| Arc::new(load(id, &mut problems))).collect();
    BuiltIn { members, problems }
});

pub(crate) fn member(id: &str) -> Option<&'static Arc<Role>> {
    BUILT_IN.members.iter().find(|role| role.id == id)
}

fn load(id: &str, problems: &mut Vec<String>) -> Role {
    let text = |name: &str| {
        let file = FOLDERS.get_file(format!("{id}/{name}")).ok_or_else(|| format!("{name} is missing"))?;
        document::decode(file.contents())
    };
    let read = || Ok(Role { avatar: text("avatar.svg")?, ..Role::blank(id).amended(&text("role.md")?)? });
    let mut role = read().unwrap_or_else(|reason: String| {
        problems.push(format!("{id}: {reason}"));
        Role::blank(id)
    });
    let folders = FOLDERS.get_dir(format!("{id}/skills")).into_iter().flat_map(Dir::dirs);
    let skills = folders.filter_map(|folder| {
        Skill::embedded(folder).map_err(|reason| problems.push(document::problem(folder.path(), &reason))).ok()
    });
    role.learn(skills.collect());
    role
}
