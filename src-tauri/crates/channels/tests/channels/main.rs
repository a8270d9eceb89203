//! The channels' pure rules. The whole flow is tested in tests/channels, against stand-ins of both services.

mod gate;
mod text;
