//! The scheduler over thousands of random plans, judged by rules that are written out here a second time.

use std::path::PathBuf;

use fastrand::Rng;
use retinue_engine::scheduler::{Access, Rules, Work, schedule};
use retinue_protocol::{PlanId, TicketId};

const ROLES: [Option<&str>; 4] = [None, Some("translator"), Some("writer"), Some("developer")];
const FOLDERS: [&str; 3] = ["/a", "/a/inner", "/b"];
const MOST_TICKETS: usize = 60;

fn admits(own: &str, other: &str) -> bool {
    own == "translator"
        || other == "translator"
        || (own == "developer" && other == "developer")
        || own == "writer" && other == "developer"
}

#[derive(Debug, PartialEq)]
enum Stage {
    Queued,
    Running,
    Done,
}

struct Task {
    id: TicketId,
    plan: PlanId,
    role: Option<&'static str>,
    writer: bool,
    folders: Vec<PathBuf>,
    writes: Vec<PathBuf>,
    reads: Vec<PathBuf>,
    after: Vec<usize>,
    stage: Stage,
}

fn nested(some: &[PathBuf], others: &[PathBuf]) -> bool {
    some.iter().any(|one| others.iter().any(|other| one.starts_with(other) || other.starts_with(one)))
}

fn conflict(one: &Task, other: &Task) -> bool {
    let both_admit = matches!((one.role, other.role), (Some(a), Some(b)) if admits(a, b) && admits(b, a));
    let both_copy = one.role == Some("developer") && other.role == one.role;
    let apart = !one.writes.is_empty() && !other.writes.is_empty() && !nested(&one.writes, &other.writes);
    one.writer && other.writer && nested(&one.folders, &other.folders) && !(both_admit && (apart || both_copy))
}

/// Adds a plan whose `after` links follow a hidden order, so they point both ways and form no cycle.
fn add_plan(tasks: &mut Vec<Task>, rng: &mut Rng) {
    let (first, folder) = (tasks.len(), PathBuf::from(FOLDERS[rng.usize(..FOLDERS.len())]));
    let mut rank: Vec<usize> = (0..rng.usize(1..8)).collect();
    rng.shuffle(&mut rank);
    for own in &rank {
        let writer = rng.u8(..3) > 0;
        let mut paths = |chance| (rng.u8(..10) < chance).then(|| folder.join(["x", "x/y", "z", "w"][rng.usize(..4)]));
        let (writes, reads) = (paths(7).filter(|_| writer).into_iter().collect(), paths(2).into_iter().collect());
        let after = (0..rank.len())
            .filter(|other| rank[*other] < *own && rng.u8(..4) == 0)
            .map(|other| first + other)
            .collect();
        let (id, role) = (format!("t{}", tasks.len()).into(), ROLES[rng.usize(..ROLES.len())]);
        tasks.push(Task {
            id,
            plan: first.to_string().into(),
            role,
            writer,
            folders: vec![folder.clone()],
            writes,
            reads,
            after,
            stage: Stage::Queued,
        });
    }
}

fn decide(tasks: &[Task], max_parallel: usize) -> Vec<usize> {
    let open: Vec<usize> = (0..tasks.len()).filter(|at| tasks[*at].stage != Stage::Done).collect();
    let undone = |task: &Task| {
        task.after.iter().map(|at| &tasks[*at]).filter(|it| it.stage != Stage::Done).map(|it| it.id.clone()).collect()
    };
    let awaits: Vec<Vec<TicketId>> = tasks.iter().map(undone).collect();
    let work = |at: &usize| {
        let task = &tasks[*at];
        let writer = Access::Writer {
            folders: &task.folders,
            writes: &task.writes,
            private_copy: task.role == Some("developer"),
        };
        Work {
            ticket: &task.id,
            running: task.stage == Stage::Running,
            plan: &task.plan,
            awaits: &awaits[*at],
            role: task.role,
            access: if task.writer { writer } else { Access::Reader },
            reads: &task.reads,
            woken_by_person: false,
        }
    };
    let holds = schedule(&open.iter().map(work).collect::<Vec<_>>(), &Rules { max_parallel, admits: &admits });
    open.into_iter()
        .zip(holds)
        .filter(|(at, hold)| hold.is_none() && tasks[*at].stage == Stage::Queued)
        .map(|(at, _)| at)
        .collect()
}

#[test]
fn no_forbidden_overlap_no_overtaking_no_needless_wait_and_no_starvation() {
    for seed in 0..3_000 {
        let mut rng = Rng::with_seed(seed);
        let (mut tasks, max_parallel, total) = (Vec::new(), rng.usize(1..5), rng.usize(1..MOST_TICKETS / 3));
        while tasks.len() < total || tasks.iter().any(|task: &Task| task.stage != Stage::Done) {
            if tasks.len() < total && rng.bool() {
                add_plan(&mut tasks, &mut rng);
            }
            let started = decide(&tasks, max_parallel);
            started.iter().for_each(|at| tasks[*at].stage = Stage::Running);

            let unblocked = |at: usize| tasks[at].after.iter().all(|earlier| tasks[*earlier].stage == Stage::Done);
            let feeds = |earlier: usize, at: usize| {
                tasks[earlier].stage != Stage::Done
                    && (unblocked(earlier) || tasks[earlier].plan != tasks[at].plan)
                    && nested(&tasks[earlier].writes, &tasks[at].reads)
            };
            let ready = |at: usize| unblocked(at) && !(0..at).any(|earlier| feeds(earlier, at));
            let in_line = |at: usize| tasks[at].stage == Stage::Queued && ready(at);
            let behind_a_rival =
                |at: usize| (0..at).any(|earlier| in_line(earlier) && conflict(&tasks[earlier], &tasks[at]));
            let running: Vec<usize> = (0..tasks.len()).filter(|at| tasks[*at].stage == Stage::Running).collect();
            let busy = |writer| running.iter().filter(|at| tasks[**at].writer == writer).count();
            let has_rival =
                |at: usize| running.iter().any(|other| *other != at && conflict(&tasks[at], &tasks[*other]));

            assert!(busy(true) <= max_parallel && busy(false) <= max_parallel, "seed {seed}: over the limit");
            assert!(!running.iter().any(|at| has_rival(*at)), "seed {seed}: a forbidden overlap");
            assert!(started.iter().all(|at| ready(*at) && !behind_a_rival(*at)), "seed {seed}: started out of turn");
            let could_start =
                |at| in_line(at) && !has_rival(at) && !behind_a_rival(at) && busy(tasks[at].writer) < max_parallel;
            assert!(!(0..tasks.len()).any(could_start), "seed {seed}: a needless wait");
            assert!(!running.is_empty() || tasks.iter().all(|task| task.stage == Stage::Done), "seed {seed}: stuck");
            if let Some(at) = rng.choice(running) {
                tasks[at].stage = Stage::Done;
            }
        }
    }
}
