use std::path::Path;

use retinue_channels::text::{scrub, split};

fn scrubbed(text: &str) -> String {
    let private = ["/home/ann", "/home/ann/.local/retinue", "/"].map(Path::new);
    scrub(text, &[Path::new("/home/ann/My Work")], &private, "app-secret")
}

#[test]
fn local_paths_do_not_leave() {
    for (text, posted) in [
        ("See `/home/ann/My Work/src/a.rs`.", "See `src/a.rs`."),
        ("In /home/ann/.local/retinue/tickets/t-1/chart.png, and /home/ann/Tax/a.pdf", "In chart.png, and a.pdf"),
        ("文件在/home/ann/Tax/a.pdf。", "文件在a.pdf。"),
        ("[it](file:///home/ann/Tax/a.pdf)", "[it](a.pdf)"),
        ("/home/ann/My Work is done", "… is done"),
        (
            "/home/anna/x https://example.com/home/ann/x /usr/bin",
            "/home/anna/x https://example.com/home/ann/x /usr/bin",
        ),
    ] {
        assert_eq!(scrubbed(text), posted);
    }
}

#[test]
fn secrets_do_not_leave() {
    let (tail, pem) = ("a1".repeat(18), "-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----");
    for secret in ["app-secret", &format!("ghp_{tail}"), &format!("sk-proj-{tail}"), pem] {
        assert_eq!(scrubbed(&format!("密钥是{secret} ok")), "密钥是[secret removed] ok");
    }
    assert_eq!(scrubbed("the task-runner-for-long-running-jobs"), "the task-runner-for-long-running-jobs");
}

#[test]
fn a_code_block_that_is_split_stays_a_code_block() {
    let parts = split(&format!("Here:\n```rust\n{}```\nDone.", "let a = 1;\n".repeat(60)), 300);
    assert!(parts.len() > 2 && parts.iter().all(|part| part.matches("```").count() == 2), "{parts:?}");
    assert!(parts[1].starts_with("```rust\nlet a = 1;\n") && parts.last().unwrap().ends_with("```\nDone."));
}

#[test]
fn splitting_loses_nothing_and_no_part_is_too_long() {
    let mut random = fastrand::Rng::with_seed(retinue_testkit::seed());
    let pieces = ["word", " ", "\n", "\n\n", "汉字", "。", "🙂", "\n```\n", "unbroken"];
    let letters = |text: &str| text.replace(|letter: char| letter.is_whitespace() || letter == '`', "");
    for _ in 0..300 {
        let (most, kinds) = (random.usize(100..600), random.usize(1..=pieces.len()));
        let text: String = (0..random.usize(..500)).map(|_| pieces[random.usize(..kinds)]).collect();
        let parts = split(&text, most);
        assert!(parts.iter().all(|part| part.len() <= most && !part.trim().is_empty()));
        assert_eq!(letters(&parts.concat()), letters(&text));
    }
}
