use std::time::Duration;

use fastrand::Rng;
use retinue_batch::{Name, Tally};

fn tally(items: &[(usize, Vec<usize>)]) -> Result<Tally, usize> {
    Tally::new(items.iter().map(|(priority, after)| (*priority, &after[..])))
}

#[test]
fn urgent_items_go_first_and_a_retry_waits_longer_each_time() {
    let mut tally = tally(&[(0, vec![]), (5, vec![]), (9, vec![0])]).unwrap();
    assert_eq!(
        [tally.post_next(), tally.post_next(), tally.post_next()],
        [Some((1, Duration::ZERO)), Some((0, Duration::ZERO)), None]
    );
    for seconds in [2, 4] {
        tally.fail(0, "busy".into(), true);
        assert_eq!(tally.post_next(), Some((0, Duration::from_secs(seconds))));
    }
    tally.fail(0, "busy".into(), true);
    tally.succeed(1);
    assert_eq!(tally.failures().collect::<Vec<_>>(), [(0, "busy"), (2, "It follows an item that failed.")]);
    assert!(tally.is_over());
}

#[test]
fn a_cycle_is_refused() {
    assert_eq!(tally(&[(0, vec![]), (0, vec![2]), (0, vec![1])]).err(), Some(1));
}

#[test]
fn doubled_and_late_outcomes_count_once_and_no_item_starts_before_those_it_follows() {
    for seed in 0..2_000 {
        let mut rng = Rng::with_seed(seed);
        let item = |number| (rng.usize(..3), (0..number).filter(|_| rng.u8(..8) == 0).collect());
        let items: Vec<(usize, Vec<usize>)> = (0..20).map(item).collect();
        let (mut tally, mut ever_posted, mut applied) = (tally(&items).unwrap(), Vec::new(), Vec::new());
        while !tally.is_over() {
            while let Some((number, _)) = tally.post_next() {
                assert!(
                    items[number].1.iter().all(|earlier| applied.contains(earlier)) && !applied.contains(&number),
                    "seed {seed}"
                );
                ever_posted.push(number);
            }
            assert!(tally.posted() > 0, "seed {seed}: stuck");
            let number = *rng.choice(&ever_posted).unwrap();
            if rng.u8(..5) == 0 {
                tally.fail(number, String::new(), rng.bool());
            } else if tally.wants(number) {
                assert!(!applied.contains(&number), "seed {seed}: applied twice");
                applied.push(number);
                tally.succeed(number);
            }
        }
        assert_eq!(
            (tally.done(), tally.failures().len() + applied.len(), tally.posted()),
            (applied.len(), 20, 0),
            "seed {seed}"
        );
    }
}

#[test]
fn a_name_from_the_queue_cannot_leave_its_folder() {
    let read = |name: &str| serde_json::from_value::<Name>(name.into()).is_ok();
    assert!(read("a/b.txt") && read("报告.md"));
    assert!(!["", "/etc/passwd", "../a", "a/../../b"].into_iter().any(read));
}
