use std::{fs, sync::mpsc, time::Duration};

use retinue_team::{Cast, Roster};
use tempfile::tempdir;

use crate::{built_in, roster, write};

const CHEF: &str =
    "---\nname: { en: Remy, zh: 雷米 }\nread_only: true\nkeywords: [recipe, 菜谱]\n---\nYou cook.\n\nWell.\n";

/// Starts watching, and returns a function that waits until the cast is as expected.
fn watched(roster: &Roster) -> impl Fn(&dyn Fn(&Cast) -> bool) {
    let (sender, changes) = mpsc::channel();
    roster.watch(move || sender.send(()).unwrap_or_default());
    move |expected| loop {
        changes.recv_timeout(Duration::from_secs(30)).expect("no change was announced");
        if expected(&roster.snapshot()) {
            return;
        }
    }
}

#[test]
fn an_override_changes_only_what_it_names() {
    let home = tempdir().unwrap();
    write(home.path(), "roles/writer/role.md", "---\nbackground: true\nmodel: { provider: p, model: m }\n---\n");
    let (cast, shipped) = (roster(home.path()).snapshot(), built_in());
    let (writer, original) = (cast.role("writer").unwrap(), shipped.role("writer").unwrap());
    assert!(writer.background && writer.custom);
    assert_eq!(writer.model.as_ref().unwrap().model, "m");
    assert_eq!(
        (&writer.persona, &writer.tools, &writer.avatar),
        (&original.persona, &original.tools, &original.avatar)
    );
}

#[test]
fn an_added_role_is_suggested_and_overlaps_with_nobody() {
    let home = tempdir().unwrap();
    write(home.path(), "roles/chef/role.md", CHEF);
    let cast = roster(home.path()).snapshot();
    assert_eq!(cast.suggest("three recipes"), ["chef"]);
    assert!(!cast.role("chef").unwrap().overlaps.admits("chef", "translator"));
    assert!(cast.team().roles.last().unwrap().avatar.contains(">R</text>"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_role() {
    let load = |path: &str, bytes: &[u8]| {
        let home = tempdir().unwrap();
        write(home.path(), path, bytes);
        let cast = roster(home.path()).snapshot();
        assert_eq!(cast.team().problems, [""; 0], "{path}");
        cast.role("chef").unwrap().clone()
    };
    let clean = load("roles/chef/role.md", CHEF.as_bytes());
    let utf16: Vec<u8> = format!("\u{feff}{CHEF}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed =
        "\n--- \nName: { EN: Remy, ZH: 雷米 }\nRead-Only: Yes\nKeywords: Recipe，菜谱\n---\n\nYou cook.\n\nWell.";
    assert_eq!(load("roles/chef/role.md", format!("\u{feff}{}", CHEF.replace('\n', "\r\n")).as_bytes()), clean);
    assert_eq!(load("roles/chef/role.md", &utf16), clean);
    assert_eq!(load("roles/Chef/ROLE.MD", typed.as_bytes()), clean);
    assert_eq!(load("roles/Chef.md", CHEF.as_bytes()), clean);
}

#[test]
fn each_kind_of_bad_file_is_named_with_its_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"---\nreadonly: true\n---\nx", "`readonly` is not a field"),
        (b"---\nread_only: perhaps\n---\nx", "true or false"),
        (b"---\nname: Remy\ntools: [a\n---\nx", "line 3"),
        (b"---\nname: Remy\nx", "no closing"),
        (b"---\nname: Remy\n---\n", "no persona"),
        (b"caf\xe9", "UTF-8"),
        (&[b'x'; 600_000], "larger than"),
    ];
    for (bytes, cause) in cases {
        let home = tempdir().unwrap();
        write(home.path(), "roles/chef/role.md", bytes);
        let team = roster(home.path()).snapshot().team();
        assert_eq!((team.roles.len(), team.problems.len()), (11, 1));
        assert!(team.problems[0].contains("role.md") && team.problems[0].contains(cause), "{:?}", team.problems);
    }
}

#[test]
fn files_reload_and_a_bad_one_leaves_the_last_good_role_in_use() {
    let home = tempdir().unwrap();
    let roster = roster(home.path());
    let until = watched(&roster);
    write(home.path(), "roles/chef/role.md", CHEF);
    until(&|cast| cast.role("chef").is_some());
    let running = roster.snapshot();

    write(home.path(), "roles/chef/role.md", "---\nread_only: [\n---\nYou bake.");
    until(&|cast| cast.team().problems.iter().any(|problem| problem.contains("YAML")));
    assert_eq!(roster.snapshot().role("chef"), running.role("chef"));

    write(home.path(), "roles/chef/role.md", "You bake.");
    until(&|cast| cast.team().problems.is_empty() && cast.role("chef").unwrap().persona == "You bake.");
    assert!(running.role("chef").unwrap().persona.starts_with("You cook."));

    fs::remove_dir_all(home.path().join("roles")).unwrap();
    until(&|cast| cast.role("chef").is_none());
    write(home.path(), "roles/chef.md", CHEF);
    until(&|cast| cast.role("chef").is_some());
}

#[test]
fn a_persona_is_saved_beside_the_persons_own_fields_and_can_be_reset() {
    let home = tempdir().unwrap();
    write(home.path(), "roles/Writer/Role.md", "---\n# mine\nbackground: true\n---\nOld.");
    let team = roster(home.path());
    team.set_persona("writer", Some("---\nread_only: true\n---\nNew.")).unwrap();
    team.set_persona("assistant", Some("Be brisk.")).unwrap();

    let restarted = roster(home.path()).snapshot();
    let writer = restarted.role("writer").unwrap();
    assert!(writer.background && !writer.read_only && writer.persona.ends_with("New."));
    assert_eq!(restarted.assistant().persona, "Be brisk.");

    team.set_persona("writer", None).unwrap();
    team.set_persona("assistant", None).unwrap();
    assert_eq!(team.snapshot().assistant(), built_in().assistant());
    assert_eq!(team.snapshot().role("writer").unwrap().persona, built_in().role("writer").unwrap().persona);
    assert!(fs::read_to_string(home.path().join("roles/Writer/Role.md")).unwrap().contains("# mine"));
}

#[test]
fn a_persona_is_refused_for_a_stranger_and_cannot_be_taken_from_an_added_role() {
    let home = tempdir().unwrap();
    write(home.path(), "roles/chef/role.md", CHEF);
    let roster = roster(home.path());
    assert!(roster.set_persona("../elsewhere", Some("x")).is_err());
    assert!(roster.set_persona("chef", None).is_err());
    assert_eq!(fs::read_to_string(home.path().join("roles/chef/role.md")).unwrap(), CHEF);
}
