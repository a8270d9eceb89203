//! Nothing that a command starts outlives it, its ticket or the app.
#![cfg(target_os = "linux")]

use std::{env, fs, time::Duration};

use retinue_protocol::Mode;
use retinue_shell::{Sandbox, Shell};
use retinue_testkit::PATIENCE;

use crate::{desk::Desk, run, run_with};

/// Three sleepers that ignore SIGTERM, two of them detached. `mark` is their duration, by which they can be found.
fn stubborn(mark: &str) -> String {
    format!(
        "trap '' TERM HUP INT; (setsid sleep {mark} >/dev/null 2>&1 &); (nohup sleep {mark} >/dev/null 2>&1 &); sleep {mark}"
    )
}

fn new_mark() -> String {
    format!("120.{}", fastrand::u64(..))
}

fn sleepers(mark: &str) -> usize {
    let commands =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    commands.filter(|command| *command == format!("sleep\0{mark}\0").as_bytes()).count()
}

async fn until_sleepers(mark: &str, count: usize) {
    let watch = async {
        while sleepers(mark) != count {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, watch).await.unwrap();
}

#[tokio::test]
async fn the_whole_tree_is_gone_by_the_time_a_stopped_attempt_has_closed() {
    let desk = Desk::new(Mode::Auto).await;
    let (cx, mark) = (desk.writer().await, new_mark());
    let command = stubborn(&mark);
    tokio::select! {
        result = run(&cx, &command) => panic!("{result:?}"),
        () = until_sleepers(&mark, 3) => {}
    }
    cx.files.close().await;
    assert_eq!(sleepers(&mark), 0);
}

#[tokio::test]
async fn a_stop_while_the_sandbox_is_starting_leaves_nothing_either() {
    let (desk, mark) = (Desk::new(Mode::Auto).await, new_mark());
    run(&desk.writer().await, "true").await.unwrap();
    for delay in 0..30 {
        let cx = desk.writer().await;
        assert!(tokio::time::timeout(Duration::from_millis(delay), run(&cx, &stubborn(&mark))).await.is_err());
        cx.files.close().await;
        assert_eq!(sleepers(&mark), 0);
    }
}

#[tokio::test]
async fn what_a_command_leaves_running_ends_with_it() {
    let (desk, mark) = (Desk::new(Mode::Auto).await, new_mark());
    let command = format!("setsid sleep {mark} & until grep -q ^sleep /proc/$!/cmdline; do :; done; echo started");
    assert_eq!(run(&desk.writer().await, &command).await.unwrap(), "started");
    assert_eq!(sleepers(&mark), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_outlives_the_thread_that_started_it() {
    let (desk, mark) = (Desk::new(Mode::Auto).await, new_mark());
    let (cx, runtime, sleeper) = (desk.writer().await, tokio::runtime::Handle::current(), mark.clone());
    let go = cx.dir.join("go");
    let command = format!("sleep {mark} & until test -e go; do sleep 0.01; done; echo finished");
    let mut running = Box::pin(async move { run(&cx, &command).await });
    let thread = std::thread::spawn(move || {
        runtime.block_on(futures::future::select(&mut running, Box::pin(until_sleepers(&sleeper, 1))));
        running
    });
    let running = tokio::task::block_in_place(|| thread.join().unwrap());
    fs::write(go, "").unwrap();
    assert_eq!(running.await.unwrap(), "finished");
}

#[tokio::test]
#[ignore = "a child process of another test"]
async fn app() {
    let Ok(command) = env::var("APP_COMMAND") else { return };
    let shell = Shell { sandbox: env::var_os("APP_UNSANDBOXED").map(|_| Sandbox::None), ..Shell::default() };
    let desk = Desk::new(Mode::Auto).await;
    run_with(&shell, &desk.writer().await, &command, false).await.unwrap();
}

#[tokio::test]
async fn the_tree_dies_when_the_app_is_killed() {
    for sandboxed in [true, false] {
        let (mark, temporary) = (new_mark(), tempfile::tempdir().unwrap());
        let command = if sandboxed { stubborn(&mark) } else { stubborn(&mark).replace("setsid ", "") };
        let mut app = tokio::process::Command::new(env::current_exe().unwrap());
        app.args(["trees::app", "--exact", "--ignored"]).env("APP_COMMAND", command).env("TMPDIR", temporary.path());
        app.envs((!sandboxed).then_some(("APP_UNSANDBOXED", "1"))).stdout(std::process::Stdio::null());
        let mut app = app.kill_on_drop(true).spawn().unwrap();
        until_sleepers(&mark, 3).await;
        app.kill().await.unwrap();
        until_sleepers(&mark, 0).await;
    }
}
