//! macOS: a profile that denies everything, then allows the view. Of two rules that match, the later one wins.

use std::{ffi::OsString, fmt::Write, path::Path};

use super::View;

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
    (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// The words that come before the command. Paths travel as parameters, so no name can change the profile.
pub fn words(view: &View) -> Vec<OsString> {
    let mut profile = format!("{BASE}{}", if view.network { NETWORK } else { "" });
    let mut words = vec![OsString::from(PROGRAM)];
    let mut rule = |rule: &str, path: &Path| {
        let name = format!("P{}", words.len());
        let _ = writeln!(profile, r#"({rule} (subpath (param "{name}")))"#);
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(path.canonicalize().as_deref().unwrap_or(path));
        words.push(definition);
    };
    let in_home = |path: &Path| view.home.as_ref().is_some_and(|home| path.starts_with(home));
    const READ: &str = "allow file-read* file-map-executable";
    view.system.iter().chain(&view.reads).filter(|path| !in_home(path)).for_each(|path| rule(READ, path));
    view.home.iter().for_each(|home| rule("deny file-read-data", home));
    view.reads.iter().filter(|path| in_home(path)).for_each(|path| rule("allow file-read-data file-read*", path));
    view.masked.iter().for_each(|path| rule("deny file-read-data", path));
    view.writes.iter().for_each(|own| rule("allow file-read-data file-read* file-write* file-map-executable", own));
    words.extend(["-p".into(), profile.into(), "--".into()]);
    words
}
