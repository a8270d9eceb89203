use retinue_channels::{
    gate::{Heard, Sender, judge},
    github::{addressed, repository},
    secure_url,
};
use retinue_ledger::threads::{Arrival, Standing};
use retinue_protocol::channels::{ChannelAccess, Decision};

fn standing(author: &str, sender: Sender, sent_at: i64, words: &str) -> Standing {
    let arrival = Arrival { author: author.into(), sent_at, ..Arrival::default() };
    let access = ChannelAccess { allow: vec![" @Alice".into(), String::new()], ..ChannelAccess::default() };
    judge(Heard { arrival, sender, words: words.into() }, &access, 100).1
}

#[test]
fn only_a_new_message_from_an_allowed_person_passes_even_if_it_says_stop() {
    for (author, sender, sent_at, decision) in [
        ("alice", Sender::Herself, 100, Decision::Own),
        ("alice", Sender::Bot, 100, Decision::Bot),
        ("alice", Sender::Person, 99, Decision::Old),
        ("alice", Sender::Namesake, 100, Decision::Stranger),
        ("alice2", Sender::Person, 100, Decision::Stranger),
        ("", Sender::Person, 100, Decision::Stranger),
    ] {
        assert_eq!(standing(author, sender, sent_at, "stop"), Standing::Dropped(decision));
    }
    assert_eq!(standing("ALICE", Sender::Person, 100, "hello"), Standing::Allowed);
}

#[test]
fn a_stop_is_a_message_that_says_nothing_else() {
    for words in ["stop", " STOP!! ", "Please, cancel that.", "stop now"] {
        assert_eq!(standing("alice", Sender::Person, 100, words), Standing::Stop("Stopped."), "{words}");
    }
    for words in ["停止", "请停下来。", "别做了吧！"] {
        assert_eq!(standing("alice", Sender::Person, 100, words), Standing::Stop("已停止。"), "{words}");
    }
    for words in ["don't stop", "stop the timer on blur", "stop?", "不要停止", "取消按钮坏了", ""] {
        assert_eq!(standing("alice", Sender::Person, 100, words), Standing::Allowed, "{words}");
    }
}

#[test]
fn a_mention_counts_only_as_a_whole_name_in_the_authors_own_words() {
    let names = ["/retinue".to_owned(), "@helper".to_owned()];
    for text in ["/retinue fix it", "Over to **@Helper**.", "请@helper看看", "> quoted\n\n@helper, why?"] {
        assert!(addressed(text, &names).0, "{text}");
    }
    for text in
        ["> @helper fix", "`/retinue`", "```\n@helper\n```", "@helpers", "@helper-2", "a@helper", "acme/retinue"]
    {
        assert!(!addressed(text, &names).0, "{text}");
    }
    assert_eq!(addressed("> On it.\n\n@helper Stop", &names).1.trim(), "stop");
}

#[test]
fn a_repository_is_found_however_it_is_pasted() {
    for typed in [
        " Acme/Site.js ",
        "acme/site.js/",
        "github.com/acme/site.js",
        "https://github.com/acme/site.js/issues/3",
        "git@github.com:acme/site.js.git",
    ] {
        assert_eq!(repository(typed).as_deref(), Ok("acme/site.js"), "{typed}");
    }
    for typed in ["", "acme", "acme/..", "acme/a b", "acme/site?x=1"] {
        assert!(repository(typed).unwrap_err().message.contains("owner/name"), "{typed}");
    }
}

#[test]
fn a_secret_travels_only_over_tls_or_within_this_computer() {
    for address in ["https://git.example/api/v3", "http://127.0.0.1:8080"] {
        assert!(secure_url(address).is_ok(), "{address}");
    }
    for address in ["http://git.example", "ftp://git.example", "https://me:secret@git.example", "git.example"] {
        assert!(secure_url(address).is_err(), "{address}");
    }
}
