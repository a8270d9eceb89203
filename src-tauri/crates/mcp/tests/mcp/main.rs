mod conformance;
#[path = "../../../tools/tests/tools/desk.rs"]
mod desk;
mod importing;
mod probe;
mod signing_in;
mod stdio;
#[path = "../../../web/tests/web/study.rs"]
mod study;
mod workshop;
