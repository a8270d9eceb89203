//! Sandboxed commands, and private copies for developers.
//!
//! Invariant: a sandboxed command can write only in its ticket's directory, and nothing that it starts outlives it.

mod copy;
mod login;
mod process;
mod sandbox;
mod tool;

pub use copy::{merge_copy, open_copy};
pub use login::{login_path, path_through};
pub use sandbox::Sandbox;
pub use tool::Shell;
