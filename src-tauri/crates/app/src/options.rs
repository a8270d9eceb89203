use std::path::PathBuf;

use directories::{ProjectDirs, UserDirs};
use retinue_engine::{Isolation, Options};
use retinue_protocol::Failure;

fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The platform's directories, unless `RETINUE_HOME` names one, and `RETINUE_ISOLATION`.
pub fn options_from_environment() -> Result<Options, Failure> {
    let platform = || ProjectDirs::from("", "", "Retinue").map(|dirs| dirs.data_local_dir().to_owned());
    let home = variable("RETINUE_HOME").map(PathBuf::from).or_else(platform);
    let home = home.ok_or_else(|| Failure::refused("There is no home directory. Set RETINUE_HOME to a folder."))?;
    let home = std::path::absolute(home)?;
    let documents =
        UserDirs::new().map(|dirs| dirs.document_dir().map_or_else(|| dirs.home_dir().join("Documents"), Into::into));
    let mut options = Options::new(home.clone(), documents.unwrap_or_else(|| home.with_file_name("Documents")));
    if let Some(isolation) = variable("RETINUE_ISOLATION") {
        options.isolation = match isolation.to_str() {
            Some("thread") => Isolation::Thread,
            Some("inline") => Isolation::Inline,
            _ => return Err(Failure::refused("RETINUE_ISOLATION must be `thread` or `inline`.")),
        };
    }
    Ok(options)
}
