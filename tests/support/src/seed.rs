//! The seed of the tests that draw their cases at random.

use std::hash::{BuildHasher, RandomState};

/// The same in every run, unless `SEED` is a number, or `random` for a new one. It is printed.
pub fn seed() -> u64 {
    let seed = match std::env::var("SEED").as_deref() {
        Err(_) => 1,
        Ok("random") => RandomState::new().hash_one(()),
        Ok(number) => number.parse().expect("SEED is a number or `random`"),
    };
    println!("SEED={seed}");
    seed
}
