mod built_in;
mod keywords;
mod overrides;
mod skills;

use std::{fs, path::Path};

use retinue_team::Roster;

fn write(root: &Path, relative: &str, content: impl AsRef<[u8]>) {
    let path = root.join(relative);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A roster that does not see the skills of whoever runs the tests.
fn roster(home: &Path) -> Roster {
    Roster::with_shared_skills(home, None)
}

fn built_in() -> std::sync::Arc<retinue_team::Cast> {
    roster(tempfile::tempdir().unwrap().path()).snapshot()
}
