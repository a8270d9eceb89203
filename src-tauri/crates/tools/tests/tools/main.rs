mod arranging;
mod confinement;
mod crashes;
mod desk;
mod editing;
mod prompts;
mod reading;
mod undo;

/// A generator whose seed is printed, and can be set with `SEED`.
fn seeded() -> fastrand::Rng {
    let seed = std::env::var("SEED").map_or_else(|_| fastrand::u64(..), |seed| seed.parse().unwrap());
    println!("SEED={seed}");
    fastrand::Rng::with_seed(seed)
}
