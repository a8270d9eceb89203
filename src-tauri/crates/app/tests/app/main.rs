//! Tests of features through the whole engine.
mod personal;
mod crafts;
mod mcp;
#[path = "../../../mcp/tests/mcp/probe.rs"]
mod probe;
mod office;
mod research;
#[path = "../../../web/tests/web/site.rs"]
mod site;
mod safety;
mod roles;
