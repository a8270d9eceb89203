//! The scripted model server and other test support.

mod script;
mod seed;
mod seen;
mod server;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

pub use script::{Gate, Script};
pub use seed::seed;
pub use seen::Seen;
pub use server::ScriptedModel;

/// How long a test waits for something that should happen. It is generous, for loaded machines.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A file of the optional `shared` folder beside the checkout. When it is absent, this says so.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative).canonicalize().ok();
    if path.is_none() {
        // Unlike `eprintln!`, this gets past the test harness's capture.
        let note = format!("skipped: ../shared/{relative} is not there\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).ok();
    }
    path
}
