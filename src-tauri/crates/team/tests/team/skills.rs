use std::path::Path;

use retinue_team::{Roster, Skill, check_skill};
use tempfile::tempdir;

use crate::{roster, write};

fn add(root: &Path, folder: &str, name: &str, description: &str) {
    let text = format!("---\nname: {name}\ndescription: {description}\n---\nSteps.\n");
    write(root, &format!("{folder}/{name}/SKILL.md"), text);
}

fn summary(skills: &[Skill]) -> Vec<String> {
    skills.iter().map(|skill| format!("{} {}", skill.name, skill.description)).collect()
}

#[test]
fn skills_come_from_four_places_and_the_nearest_wins() {
    let root = tempdir().unwrap();
    let root = root.path();
    write(root, "home/roles/chef/role.md", "You cook.");
    for (folder, names, place) in [
        ("home/roles/chef/skills", "a", "role"),
        ("project/.agents/skills", "ab", "folder"),
        ("home/skills", "abc", "home"),
        ("shared", "abcd", "shared"),
    ] {
        names.chars().for_each(|name| add(root, folder, &name.to_string(), place));
    }
    let cast = Roster::with_shared_skills(&root.join("home"), Some(root.join("shared"))).snapshot();
    let offered = cast.skills_for(Some("chef"), &[root.join("project")]);
    assert_eq!(summary(&offered), ["a role", "b folder", "c home", "d shared"]);
    assert_eq!(summary(&cast.skills_for(None, &[])), ["a home", "b home", "c home", "d shared"]);
}

#[test]
fn loading_forgives_what_other_clients_forgive_and_reports_the_rest() {
    let home = tempdir().unwrap();
    write(
        home.path(),
        "skills/colon/skill.md",
        "\u{feff}---\r\ndescription: Use when: it's late\r\nlicense: MIT\r\n---\r\nx",
    );
    write(home.path(), "skills/misnamed/SKILL.md", "---\nname: PDF Tools\ndescription: >\n  Two\n  lines\n---\nx");
    write(home.path(), "skills/silent/SKILL.md", "---\nname: silent\n---\nx");
    let cast = roster(home.path()).snapshot();
    assert_eq!(summary(&cast.skills_for(None, &[])), ["colon Use when: it's late", "pdf-tools Two lines"]);
    assert!(matches!(&cast.team().problems[..], [only] if only.contains("silent") && only.contains("description")));
}

#[test]
fn a_skill_that_breaks_keeps_its_last_good_version() {
    let home = tempdir().unwrap();
    add(home.path(), "skills", "a", "good");
    let roster = roster(home.path());
    write(home.path(), "skills/a/SKILL.md", "---\nname: [");
    roster.reload();
    assert_eq!(roster.snapshot().skills_for(None, &[])[0].read(None).unwrap(), "Steps.");
    assert_eq!(roster.snapshot().team().problems.len(), 1);
}

#[test]
fn a_skill_reads_its_own_files_and_no_others() {
    let home = tempdir().unwrap();
    add(home.path(), "skills", "a", "x");
    write(home.path(), "skills/a/references/more.md", "More.");
    write(home.path(), "skills/a/.env", "private");
    write(home.path(), "config.toml", "private");
    let outside = home.path().join("config.toml");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, home.path().join("skills/a/link.md")).unwrap();

    let skill = roster(home.path()).snapshot().skills_for(None, &[]).remove(0);
    assert_eq!(skill.read(None).unwrap(), "Steps.\n\nOther files of this skill: references/more.md");
    assert_eq!(skill.read(Some("./references/more.md")).unwrap(), "More.");
    for file in ["../../config.toml", outside.to_str().unwrap(), "link.md", ".env", "references", "missing.md"] {
        assert!(skill.read(Some(file)).is_err(), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_skill_loads_from_the_persons_own_folder_but_not_from_a_project() {
    let root = tempdir().unwrap();
    let root = root.path();
    add(root, "elsewhere", "a", "linked");
    for parent in ["home/skills", "project/.agents/skills"] {
        std::fs::create_dir_all(root.join(parent)).unwrap();
        std::os::unix::fs::symlink(root.join("elsewhere/a"), root.join(parent).join("a")).unwrap();
    }
    assert_eq!(roster(&root.join("home")).snapshot().skills_for(None, &[]).len(), 1);
    assert_eq!(roster(&root.join("empty")).snapshot().skills_for(None, &[root.join("project")]), []);
}

#[test]
fn a_new_skill_is_held_to_the_format() {
    let text = |name: &str| format!("---\nname: {name}\ndescription: d\n---\nSteps.");
    assert_eq!(check_skill("weekly-report", &text("weekly-report")), Ok(()));
    for name in ["Weekly", "a--b", "-a", "../a", ""] {
        assert!(check_skill(name, &text(name)).is_err(), "{name}");
    }
    assert!(check_skill("a", &text("b")).is_err());
}
