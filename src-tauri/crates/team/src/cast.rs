//! The whole team at one moment: the built-in roles with the person's files laid over them.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use retinue_protocol::team::Team;

use crate::{
    Role, Skill,
    built_in::{self, BUILT_IN},
    document, keywords,
};

pub(crate) const ROLE_FILE: &str = "role.md";

#[derive(Debug, PartialEq)]
pub struct Cast {
    /// The assistant, the reviewer, then the roles.
    members: Vec<Arc<Role>>,
    /// From `<home>/skills`, for everyone.
    skills: Vec<Skill>,
    shared_skills: Option<PathBuf>,
    problems: Vec<String>,
}

/// One of the person's roles: `<id>/role.md` with its companions, or a lone `<id>.md`.
pub(crate) struct RoleFiles {
    pub id: String,
    pub path: PathBuf,
    pub text: Option<PathBuf>,
}

pub(crate) fn role_files(home: &Path) -> Vec<RoleFiles> {
    let describe = |path: PathBuf| {
        let name = document::file_name(&path).trim().to_lowercase().replace([' ', '_'], "-");
        if path.is_dir() {
            return Some(RoleFiles { id: name, text: document::entry(&path, ROLE_FILE), path });
        }
        let id = name.strip_suffix(".md").filter(|id| *id != "readme")?.to_owned();
        Some(RoleFiles { id, text: Some(path.clone()), path })
    };
    document::entries(&home.join("roles")).into_iter().filter_map(describe).collect()
}

/// The role that `text` describes, as a file of the person's.
pub(crate) fn custom_role(id: &str, text: &str) -> Result<Role, String> {
    // A task with no role goes by "task", and the other two are words of `overlaps`.
    if !document::is_slug(id) || ["task", "all", "itself"].contains(&id) {
        return Err(format!(
            "`{id}` cannot be a role's id; use English letters, digits and hyphens, as in `tax-adviser`"
        ));
    }
    let base = built_in::member(id).map_or_else(|| Role::blank(id), |role| Role::clone(role));
    Ok(Role { custom: true, ..base.amended(text)? })
}

impl Cast {
    pub(crate) fn load(home: &Path, shared_skills: Option<PathBuf>, last: Option<&Self>) -> Self {
        let mut problems = BUILT_IN.problems.clone();
        let skills = Skill::scan(&home.join("skills"), last.map_or(&[], |cast| &cast.skills), &mut problems);
        let mut cast = Self { members: BUILT_IN.members.clone(), skills, shared_skills, problems };
        let mut described = HashSet::new();
        for files in role_files(home) {
            if files.text.is_some() && !described.insert(files.id.clone()) {
                cast.problems.push(document::problem(&files.path, "another file already describes this role"));
                continue;
            }
            cast.add(&files, last.and_then(|cast| cast.member(&files.id)));
        }
        cast
    }

    fn add(&mut self, files: &RoleFiles, last_good: Option<&Arc<Role>>) {
        let role = match &files.text {
            Some(path) => document::read_text(path)
                .and_then(|text| custom_role(&files.id, &text))
                .map_err(|reason| self.problems.push(document::problem(path, &reason)))
                .ok()
                .or_else(|| last_good.or(self.member(&files.id)).map(|role| Role::clone(role))),
            None => self.member(&files.id).map(|role| Role::clone(role)),
        };
        let Some(mut role) = role else {
            if files.text.is_none() && !document::entries(&files.path).is_empty() {
                self.problems.push(document::problem(&files.path, "the folder has no role.md"));
            }
            return;
        };
        if let Some(path) = document::entry(&files.path, "avatar.svg") {
            match document::read_text(&path) {
                Ok(svg) if svg.contains("<svg") => role.avatar = svg,
                Ok(_) => self.problems.push(document::problem(&path, "it is not an SVG picture")),
                Err(reason) => self.problems.push(document::problem(&path, &reason)),
            }
        }
        if let Some(folder) = document::entry(&files.path, "skills") {
            role.learn(Skill::scan(&folder, last_good.map_or(&[], |role| &role.own_skills), &mut self.problems));
        }
        match self.members.iter_mut().find(|member| member.id == role.id) {
            Some(member) => *member = Arc::new(role),
            None => self.members.push(Arc::new(role)),
        }
    }

    pub fn assistant(&self) -> &Arc<Role> {
        &self.members[0]
    }

    pub fn reviewer(&self) -> &Arc<Role> {
        &self.members[1]
    }

    /// Those who can be given a task.
    pub fn roles(&self) -> &[Arc<Role>] {
        &self.members[2..]
    }

    /// One of [`Self::roles`]; never the assistant or the reviewer.
    pub fn role(&self, id: &str) -> Option<&Arc<Role>> {
        self.roles().iter().find(|role| role.id == id)
    }

    /// A role, the assistant or the reviewer.
    pub fn member(&self, id: &str) -> Option<&Arc<Role>> {
        self.members.iter().find(|role| role.id == id)
    }

    pub fn team(&self) -> Team {
        Team {
            assistant: self.assistant().member(),
            roles: self.roles().iter().map(|role| role.member()).collect(),
            reviewer: self.reviewer().member(),
            problems: self.problems.clone(),
        }
    }

    /// The ids of the roles whose keywords occur in `text`, best first.
    pub fn suggest(&self, text: &str) -> Vec<&str> {
        keywords::suggest(self.roles(), text)
    }

    /// The skills on offer to a member working in `folders`. Of two with one name, the first stays. Blocking.
    pub fn skills_for(&self, role: Option<&str>, folders: &[PathBuf]) -> Vec<Skill> {
        let mut skills = role.and_then(|id| self.member(id)).map(|role| role.own_skills.clone()).unwrap_or_default();
        let mut problems = Vec::new();
        for folder in folders {
            // A link in a downloaded folder must not open up files beyond it.
            let is_inside = |skill: &Skill| {
                skill.folder().zip(folder.canonicalize().ok()).is_some_and(|(own, folder)| own.starts_with(folder))
            };
            skills
                .extend(Skill::scan(&folder.join(".agents/skills"), &[], &mut problems).into_iter().filter(is_inside));
        }
        skills.extend(self.skills.iter().cloned());
        skills.extend(self.shared_skills.iter().flat_map(|folder| Skill::scan(folder, &[], &mut problems)));
        for problem in problems {
            tracing::warn!("skipped the skill {problem}");
        }
        let mut names = HashSet::new();
        skills.retain(|skill| names.insert(skill.name.clone()));
        skills
    }
}
