//! Tests of the models crate. Every call goes over real HTTP to a loopback server.

mod choosing;
mod errors;
mod oddities;
mod recorded;
mod requests;
mod retries;
mod support;
