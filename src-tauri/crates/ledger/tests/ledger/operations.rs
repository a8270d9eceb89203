//! Random orders of every party's operations, racing in shared commits, judged by what the ledger announces.

use std::{collections::HashMap, sync::Arc};

use fastrand::Rng;
use futures::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use retinue_ledger::{
    Appended, Change, ConversationRecord, Ending, Error, Ledger, NewPlan, NewTicket, NoticeBody, Report, Ticket,
    Worker, WorkerStep,
};
use retinue_protocol::{
    ConversationId, Mode, Scope, TicketId,
    message::Entry,
    tickets::{Pause, Status, Status::*},
};

const SEEDS: u64 = 2_000;
const SEEDS_AT_ONCE: u64 = 100;

/// What succeeded, in the order of the commits.
enum Done {
    Took(Worker),
    Recorded(TicketId),
    Finished(TicketId),
    Aborted(TicketId),
    Other,
}

fn random_plan(rng: &mut Rng) -> NewPlan {
    let ticket = |position| NewTicket {
        after: (0..position).filter(|_| rng.u8(..3) == 0).collect(),
        ..NewTicket::new(None, "task", Scope::PullRequest)
    };
    NewPlan { call_key: "call".into(), tickets: (0..4).map(ticket).collect() }
}

fn random_operation(
    ledger: &Ledger,
    conversation: &ConversationId,
    id: TicketId,
    workers: &[Worker],
    position: i64,
    rng: &mut Rng,
) -> BoxFuture<'static, Result<Done, Error>> {
    let (person, assistant) = (ledger.person(), ledger.assistant(conversation.clone()));
    // Workers of attempts that have long ended stay in the draw.
    match (rng.u8(..20), rng.choice(workers)) {
        (0, _) => person.abort(id.clone()).map(|done| done.map(|()| Done::Aborted(id))).boxed(),
        (1, _) => person.follow_up(id, "more".into()).map(|done| done.map(|()| Done::Other)).boxed(),
        (2, _) => person.retry(id).map(|done| done.map(|()| Done::Other)).boxed(),
        (3, _) => assistant.tell(id, "why?".into(), rng.bool()).map(|done| done.map(|_| Done::Other)).boxed(),
        (4..7, Some(worker)) => {
            let (appended, id) = (Appended { position, entries: vec![Entry::Ended] }, worker.ticket().clone());
            let step = WorkerStep { appended, mail_read: rng.usize(..3), ..WorkerStep::default() };
            worker.record(step).map(|done| done.map(|_| Done::Recorded(id))).boxed()
        }
        (7..13, Some(worker)) => {
            let ending = match rng.u8(..4) {
                0 => Ending::Failed(None, Report::default()),
                1 => Ending::Waiting(Pause::Question, Report::default()),
                _ => Ending::Done(Report::default()),
            };
            let id = worker.ticket().clone();
            worker.finish(WorkerStep::default(), ending).map(|done| done.map(|()| Done::Finished(id))).boxed()
        }
        _ => ledger.take(id).map(|done| done.map(|taken| Done::Took(taken.worker))).boxed(),
    }
}

fn is_allowed(from: Status, to: Status) -> bool {
    matches!(
        (from, to),
        (Queued, Working)
            | (Working, Waiting | Status::Done | Failed)
            | (Waiting | Status::Done | Failed, Queued)
            | (Queued | Working | Waiting, Aborted)
    )
}

type Announced = Arc<Mutex<HashMap<ConversationId, Vec<Arc<Ticket>>>>>;

async fn check_seed(ledger: &Ledger, announced: &Announced, seed: u64) {
    let (mut rng, conversation) = (Rng::with_seed(seed), ConversationId::random());
    let record = ConversationRecord::new(conversation.clone(), vec!["/folder".into()], Mode::Ask);
    ledger.person().start_conversation(record).await.unwrap();
    let assistant = ledger.assistant(conversation.clone());
    let plan = assistant.open_plan(random_plan(&mut rng)).await.unwrap();

    let (mut workers, mut stopped, mut running, mut finished) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for round in 0..6 {
        let burst: Vec<_> = (0..rng.i64(1..7))
            .map(|n| {
                let id = rng.choice(&plan.tickets).unwrap().clone();
                random_operation(ledger, &conversation, id, &workers, round * 10 + n, &mut rng)
            })
            .collect();
        for operation in burst {
            match operation.await {
                Ok(Done::Took(worker)) => {
                    assert!(!stopped.contains(worker.ticket()) && !running.contains(worker.ticket()), "seed {seed}");
                    running.push(worker.ticket().clone());
                    workers.push(worker);
                }
                Ok(Done::Recorded(id)) => assert!(running.contains(&id), "seed {seed}: an action with no live grant"),
                Ok(Done::Finished(id)) => {
                    assert!(running.contains(&id), "seed {seed}: an attempt ended twice");
                    running.retain(|other| *other != id);
                    finished += 1;
                }
                Ok(Done::Aborted(id)) => {
                    running.retain(|other| *other != id);
                    stopped.push(id);
                }
                Ok(Done::Other) | Err(Error::Refused(_) | Error::Revoked) => {}
                Err(error) => panic!("seed {seed}: {error}"),
            }
        }
    }

    let mut latest: HashMap<TicketId, Arc<Ticket>> = HashMap::new();
    for ticket in announced.lock().remove(&conversation).unwrap() {
        assert!(
            ticket.grant().scope == Scope::Change && ticket.grant().mode == Mode::Ask,
            "seed {seed}: too wide a grant"
        );
        if let Some(before) = latest.get(&ticket.id) {
            let moved = before.status != ticket.status;
            assert!(before.granted || (!moved && !ticket.granted), "seed {seed}: woken after a stop");
            assert!(
                !moved || is_allowed(before.status, ticket.status),
                "seed {seed}: {:?} to {:?}",
                before.status,
                ticket.status
            );
            let first_start = moved && ticket.status == Working && ticket.attempt == 1;
            assert!(
                !first_start || ticket.after.iter().all(|id| latest[id].status == Status::Done),
                "seed {seed}: too early"
            );
        }
        latest.insert(ticket.id.clone(), ticket);
    }
    for stored in ledger.reader().tickets_of(&conversation).await.unwrap() {
        assert_eq!(stored, *latest[&stored.id], "seed {seed}: what was announced is not what is stored");
        assert!(!stored.granted || stored.awaits.iter().all(|id| latest[id].granted), "seed {seed}: it waits for ever");
    }
    let notices = assistant.notices().await.unwrap();
    let results =
        notices.iter().filter(|notice| matches!(&notice.body, NoticeBody::Ended(card) if card.status != Aborted));
    assert_eq!(results.count(), finished, "seed {seed}: one notice for each ending");
}

#[tokio::test]
async fn no_order_of_operations_acts_without_a_live_grant_or_ends_an_attempt_twice() {
    let home = tempfile::tempdir().unwrap();
    let ledger = Ledger::open(home.path(), Arc::new(|| 1)).await.unwrap();
    let announced = Announced::default();
    let heard = announced.clone();
    ledger.observe(move |changes| {
        for change in changes {
            if let Change::Ticket { ticket, .. } = change {
                heard.lock().entry(ticket.conversation.clone()).or_default().push(ticket);
            }
        }
    });
    for first in (0..SEEDS).step_by(SEEDS_AT_ONCE as usize) {
        futures::future::join_all((first..first + SEEDS_AT_ONCE).map(|seed| check_seed(&ledger, &announced, seed)))
            .await;
    }
}
