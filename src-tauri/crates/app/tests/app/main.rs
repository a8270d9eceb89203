//! Tests of features through the whole engine.
mod crafts;
mod mcp;
mod office;
mod personal;
#[path = "../../../mcp/tests/mcp/probe.rs"]
mod probe;
mod research;
mod roles;
mod safety;
#[path = "../../../web/tests/web/site.rs"]
mod site;
