use std::collections::HashSet;

use crate::built_in;

const ALL: &str = "researcher analyst quant translator writer novelist designer illustrator voice-artist developer \
                   document-engineer";

#[test]
fn each_role_is_scheduled_as_documented() {
    let table = [
        ("researcher", true, true, ALL),
        ("analyst", false, true, ALL),
        ("quant", true, true, ALL),
        ("translator", true, false, ALL),
        ("writer", false, false, "translator designer illustrator developer"),
        ("novelist", true, false, "translator designer illustrator developer"),
        ("designer", false, false, "translator writer novelist voice-artist"),
        ("illustrator", true, false, "translator writer novelist voice-artist developer"),
        ("voice-artist", true, false, "translator designer illustrator developer"),
        ("developer", true, false, "translator writer novelist illustrator voice-artist developer"),
        ("document-engineer", false, false, "translator"),
    ];
    let cast = built_in();
    assert_eq!(cast.roles().len(), table.len());
    for (role, expected) in cast.roles().iter().zip(table) {
        let admitted: Vec<_> = ALL.split(' ').filter(|other| role.overlaps.admits(&role.id, other)).collect();
        assert_eq!((role.id.as_str(), role.background, role.read_only, admitted.join(" ").as_str()), expected);
    }
}

#[test]
fn thirteen_different_people_load_without_a_problem() {
    let team = built_in().team();
    assert_eq!(team.problems, [""; 0]);
    let members: Vec<_> = team.roles.iter().chain([&team.assistant, &team.reviewer]).collect();
    for member in &members {
        assert!(member.persona.starts_with(&format!("You are {}", member.name.en)), "{}", member.id);
        assert!(member.persona.contains(&member.city.en), "{}", member.id);
        assert!(member.persona.len() <= 1_500, "{} would crowd its first request", member.id);
        assert!(!member.name.zh.is_ascii() && !member.title.zh.is_ascii() && !member.delivers.zh.is_ascii());
        assert!(!member.custom);
    }
    assert_eq!(members.iter().map(|member| &member.avatar).collect::<HashSet<_>>().len(), 13);
    assert_eq!(members.iter().map(|member| &member.city.en).collect::<HashSet<_>>().len(), 13);
}

#[test]
fn no_task_can_be_given_to_the_assistant_or_the_reviewer() {
    let cast = built_in();
    assert_eq!((cast.assistant().id.as_str(), cast.reviewer().id.as_str()), ("assistant", "reviewer"));
    assert!(cast.role("assistant").is_none() && cast.role("reviewer").is_none());
}

#[test]
fn every_role_ships_a_skill_that_keeps_to_the_format() {
    let cast = built_in();
    for role in cast.roles() {
        let skills = cast.skills_for(Some(&role.id), &[]);
        assert!(!skills.is_empty(), "{} has no skill", role.id);
        for skill in skills {
            let roles = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../roles");
            let file = roles.join(&role.id).join("skills").join(&skill.name).join("SKILL.md");
            assert_eq!(
                retinue_team::check_skill(&skill.name, &std::fs::read_to_string(&file).unwrap()),
                Ok(()),
                "{file:?}"
            );
        }
    }
}
