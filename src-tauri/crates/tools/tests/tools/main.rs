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
    fastrand::Rng::with_seed(retinue_testkit::seed())
}
