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

fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(retinue_testkit::seed())
}
