#[path = "../../../tests/support/src/seed.rs"]
mod seed;

use std::{collections::BTreeMap, path::Path};

use retinue_desktop::{
    events::coalesce,
    opening::{is_inert, web_link},
    window::is_own_page,
};
use retinue_protocol::Event;

fn delta(speaker: usize, text: &str, fresh: bool) -> Event {
    let ticket = (speaker > 0).then(|| format!("t-{speaker}").into());
    Event::Delta { conversation: "c-1".into(), ticket, text: text.into(), fresh }
}

/// What each speaker has on screen at every other kind of event, and at the end.
fn screens(events: &[Event]) -> Vec<BTreeMap<String, String>> {
    let (mut screens, mut screen) = (Vec::new(), BTreeMap::<String, String>::new());
    for event in events {
        let Event::Delta { ticket, text, fresh, .. } = event else {
            screens.push(screen.clone());
            continue;
        };
        let shown = screen.entry(format!("{ticket:?}")).or_default();
        *shown = if *fresh { text.clone() } else { format!("{shown}{text}") };
    }
    screens.push(screen);
    screens
}

#[test]
fn a_frame_holds_one_delta_for_each_speaker() {
    let events = (0..3000).map(|index| delta(index % 3, "x", index < 3));
    let expected: Vec<_> = (0..3).map(|speaker| delta(speaker, &"x".repeat(1000), true)).collect();
    assert_eq!(coalesce(events), expected);
}

#[test]
fn joining_deltas_never_changes_what_is_on_screen() {
    let seed = seed::seed();
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..500 {
        let mut event = |index: usize| match random.u8(..8) {
            0 => Event::Turn { conversation: "c-1".into(), active: false },
            roll => delta(random.usize(..3), &index.to_string(), roll == 1),
        };
        let events: Vec<_> = (0..40).map(&mut event).collect();
        assert_eq!(screens(&coalesce(events.clone())), screens(&events), "seed {seed}");
    }
}

#[test]
fn only_web_and_mail_links_go_to_the_system() {
    for link in ["https://example.com/a?b=c", "HTTP://example.com", "mailto:someone@example.com"] {
        assert!(web_link(link).is_some(), "{link}");
    }
    for link in ["file:///etc/passwd", "javascript:alert(1)", "smb://host/share", "/bin/sh", "--help", ""] {
        assert!(web_link(link).is_none(), "{link}");
    }
}

#[test]
fn a_file_that_could_run_is_never_opened() {
    for name in ["deck.pptx", "Report.PDF", "notes.md", "chart.png"] {
        assert!(is_inert(Path::new(name), false), "{name}");
    }
    for name in ["run.sh", "report.pdf.exe", "a.desktop", "page.html", "picture.svg", "macros.xlsm", "program"] {
        assert!(!is_inert(Path::new(name), false), "{name}");
    }
    assert!(is_inert(Path::new("Downloads"), true));
}

#[test]
fn the_web_view_cannot_be_led_to_another_page() {
    for address in ["https://example.com", "http://localhost", "tauri://example.com", "file:///tmp/a.html"] {
        assert!(!is_own_page(&address.parse().unwrap()), "{address}");
    }
}
