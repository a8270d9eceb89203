use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, time::Duration};

use retinue_protocol::{
    Mode,
    prompts::{Action, Caution, Choice},
};
use retinue_shell::{Sandbox, Shell, path_through};
use retinue_tools::ToolError;

use crate::{
    desk::{Desk, assert_fails, tree},
    run, run_with,
};

#[tokio::test]
async fn a_command_starts_in_its_own_directory_reads_the_grant_and_writes_nowhere_else() {
    let desk = Desk::new(Mode::Auto).await;
    let (file, outside) = (desk.put("a.txt", "granted"), desk.put("../diary.txt", "private"));
    std::os::unix::fs::symlink(&outside, desk.folder.join("link")).unwrap();
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    assert_eq!(run(&cx, &format!("cp {file:?} copy.txt && pwd")).await.unwrap(), cx.dir.to_str().unwrap());
    assert_eq!(fs::read_to_string(cx.dir.join("copy.txt")).unwrap(), "granted");
    for path in [outside, desk.folder.join("link"), desk.home.join("ledger.sqlite")] {
        assert_fails(run(&cx, &format!("cat {path:?}")).await, "Exit code 1");
    }
    for path in [file, desk.folder.join("new.txt"), desk.home.join("config.toml")] {
        assert_fails(run(&cx, &format!("echo x > {path:?}")).await, "Exit code 1");
    }
    assert_eq!(tree(&desk.folder), before);
    assert!(desk.person.asked().is_empty());
}

#[tokio::test]
async fn secrets_and_retinues_home_are_masked_inside_a_granted_folder() {
    let desk = Desk::laid_out(Mode::Auto, "folder", "folder/retinue").await;
    for path in
        [".env", "deep/server.pem", ".ssh/config", "retinue/config.toml", "retinue/tickets/t-other/a.md", "plain.txt"]
    {
        desk.put(path, "needle");
    }
    let cx = desk.writer().await;
    let found =
        run(&cx, &format!("cd {:?}; grep -Rl needle . 2>/dev/null; touch {:?}/mine", desk.folder, cx.dir)).await;
    assert_eq!(found.unwrap(), "./plain.txt");
}

#[tokio::test]
async fn the_environment_is_a_scratch_home_and_the_toolchains() {
    let desk = Desk::new(Mode::Auto).await;
    let cx = desk.writer().await;
    let names = run(&cx, "env | cut -d= -f1").await.unwrap();
    let inherited: Vec<_> = std::env::vars().map(|(name, _)| name).filter(|name| name.starts_with("CARGO_")).collect();
    assert!(!names.lines().any(|name| inherited.iter().any(|own| own == name)), "{names}");
    assert_eq!(run(&cx, "touch ~/x && echo ~").await.unwrap(), cx.dir.join(".home").to_str().unwrap());
    assert!(run(&cx, "cargo --version").await.unwrap().starts_with("cargo 1."));
}

#[tokio::test]
async fn the_network_is_off_unless_asked_for_which_always_prompts() {
    let desk = Desk::new(Mode::Auto).await;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (cx, shell) = (desk.writer().await, Shell::default());
    let command = format!("echo hello > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    assert_fails(run(&cx, &command).await, "Exit code 1");
    desk.person.will_choose(Choice::Deny);
    assert_eq!(run_with(&shell, &cx, &command, true).await, Err(ToolError::Denied));
    assert!(listener.accept().is_err());

    run_with(&shell, &cx, &command, true).await.unwrap();
    assert!(listener.accept().is_ok());
    let asked = desk.person.asked();
    assert_eq!(
        (asked.len(), &asked[1].action, asked[1].lasting),
        (2, &Action::Command { command, network: true }, false)
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_socket_in_a_granted_folder_is_masked() {
    let desk = Desk::new(Mode::Auto).await;
    let socket = desk.folder.join("app.sock");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert_fails(run(&desk.writer().await, &format!("test -S {socket:?}")).await, "Exit code 1");
}

#[tokio::test]
async fn a_lasting_choice_covers_just_that_command_and_read_only_mode_refuses() {
    let desk = Desk::new(Mode::Edits).await;
    let cx = desk.writer().await;
    desk.person.will_choose(Choice::Always);
    for command in ["echo a", "echo a", "echo a; echo b"] {
        run(&cx, command).await.unwrap();
    }
    assert_eq!(desk.person.asked().len(), 2);
    *desk.person.mode.lock() = Mode::ReadOnly;
    assert_fails(run(&cx, "echo a").await, "read-only");
}

#[tokio::test]
async fn with_no_sandbox_every_command_asks_and_the_assistant_has_no_shell() {
    let desk = Desk::new(Mode::Auto).await;
    let (cx, shell) = (desk.writer().await, Shell { sandbox: Some(Sandbox::None), ..Shell::default() });
    for _ in 0..2 {
        desk.person.will_choose(Choice::Always);
        assert_eq!(run_with(&shell, &cx, "sleep 600 & pwd >&2", false).await.unwrap(), cx.dir.to_str().unwrap());
        assert_eq!(desk.person.asked()[0].cautions, [Caution::NoSandbox, Caution::CannotUndo]);
    }
    assert_fails(run_with(&shell, &desk.assistant().await, "pwd", false).await, "no sandbox");
}

#[tokio::test]
async fn the_assistants_shell_reads_without_asking_and_neither_writes_nor_sleeps() {
    let desk = Desk::new(Mode::Ask).await;
    desk.put("diary.txt", "no sleep");
    let cx = desk.assistant().await;
    assert_eq!(run(&cx, "grep sleep diary.txt").await.unwrap(), "no sleep");
    for command in ["touch new.txt".to_owned(), format!("mkdir -p {:?}", cx.dir.join("x"))] {
        assert_fails(run(&cx, &command).await, "Exit code 1");
    }
    for command in ["sleep 5", "ls && /bin/sleep 1", "while true; do sleep 1; done", "echo $(sleep 1)"] {
        assert_fails(run(&cx, command).await, "never sleep");
    }
    assert_fails(run_with(&Shell::default(), &cx, "true", true).await, "no network");
    assert!(desk.person.asked().is_empty());
}

#[tokio::test]
async fn output_and_time_are_bounded() {
    let desk = Desk::new(Mode::Auto).await;
    let cx = desk.writer().await;
    let result = run(&cx, "seq 50000").await.unwrap();
    assert!(result.len() < 13_000 && result.starts_with("1\n2\n") && result.ends_with("49999\n50000"));
    let saved = result.split_once(" MB are in ").unwrap().1.split_once(']').unwrap().0;
    assert_eq!(fs::read_to_string(saved).unwrap().lines().count(), 50_000);
    assert_fails(run(&cx, "yes").await, "stopped after 64.0 MB of output");
    assert_eq!(run(&cx, "cat").await.unwrap(), "[It succeeded, with no output.]");
    let shell = Shell { limit: Some(Duration::from_millis(300)), ..Shell::default() };
    assert_fails(run_with(&shell, &cx, "sleep 600", false).await, "its time limit");
}

#[tokio::test]
async fn the_login_shells_path_is_found_among_its_chatter() {
    let folder = tempfile::tempdir().unwrap();
    let shell = folder.path().join("shell");
    // Written by another process, since a file that this one has had open to write may be too busy to run.
    let script = r#"printf '#!/bin/sh\nprintf Welcome\nPATH=/from/nvm/bin:.:$PATH exec /bin/sh -c "$4"\n' > "$0""#;
    assert!(std::process::Command::new("sh").args(["-c", script]).arg(&shell).status().unwrap().success());
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
    let path: Vec<_> = std::env::split_paths(&path_through(Some(shell.as_os_str())).await).collect();
    assert!(path[0] == *"/from/nvm/bin" && path.iter().all(|folder| folder.is_absolute()), "{path:?}");
    assert!(
        std::env::split_paths(&path_through(Some("/no/such/shell".as_ref())).await).any(|folder| folder == *"/usr/bin")
    );
}
