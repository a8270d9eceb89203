//! Sandboxed commands, and private copies for developers.
//!
//! Invariant: a sandboxed command can write only in its ticket's directory, and nothing that it starts outlives it.

mod copy;
mod git;
mod login;
mod process;
mod sandbox;
mod tool;

pub use copy::{merge_copy, open_copy};
pub use git::git;
pub use login::{login_path, path_through};
pub use process::in_own_session;
pub use sandbox::Sandbox;
pub use tool::Shell;
