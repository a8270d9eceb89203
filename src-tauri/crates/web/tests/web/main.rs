mod addresses;
mod audit;
mod citations;
#[path = "../../../tools/tests/tools/desk.rs"]
mod desk;
mod fetching;
mod figures;
mod quotations;
mod researcher;
mod searching;
mod site;
mod study;

/// A generator whose seed is printed, and can be set with `SEED`.
fn seeded() -> fastrand::Rng {
    let seed = std::env::var("SEED").map_or_else(|_| fastrand::u64(..), |seed| seed.parse().unwrap());
    println!("SEED={seed}");
    fastrand::Rng::with_seed(seed)
}
