//! The channels' rules, and what takes a controlled clock. The whole flow is tested in tests/channels, against stand-ins of both services.

mod gate;
mod outbox;
mod text;
