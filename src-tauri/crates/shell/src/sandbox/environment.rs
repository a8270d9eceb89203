//! A command's environment. It starts empty, so a secret in the app's own can reach it by no name.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::Path,
};

use super::view::toolchain_homes;

#[rustfmt::skip]
const PASSED: &[&str] = &[
    "LANG", "LC_ALL", "TZ", "USER", "LOGNAME", "JAVA_HOME", "GOROOT", "SDKROOT", "DEVELOPER_DIR", "RUSTUP_TOOLCHAIN",
    "SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "ProgramFiles", "ProgramData",
];

/// How this machine reaches package registries. A value that may hold a password is left out.
#[rustfmt::skip]
const PASSED_WITH_NETWORK: &[&str] = &[
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
    "PIP_CERT", "PIP_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry", "GOPROXY",
];

/// Nobody is there to answer a question, page through output or see colours.
const FIXED: &[(&str, &str)] =
    &[("TERM", "dumb"), ("NO_COLOR", "1"), ("CI", "1"), ("PAGER", "cat"), ("GIT_TERMINAL_PROMPT", "0")];

pub fn environment(path: &OsStr, home: &Path, temporary: &Path, network: bool) -> Vec<(OsString, OsString)> {
    let mut all: Vec<(OsString, OsString)> = FIXED.iter().map(|(name, value)| (name.into(), value.into())).collect();
    all.extend([("PATH".into(), path.into()), ("LANG".into(), "C.UTF-8".into())]);
    all.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), home.into())));
    all.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temporary.into())));
    all.extend(toolchain_homes().map(|(name, folder)| (name.into(), folder.into())));
    for name in PASSED.iter().chain(PASSED_WITH_NETWORK.iter().filter(|_| network)) {
        let value = env::var(name).ok().filter(|value| !value.contains(['@', '?']));
        all.extend(value.map(|value| (name.into(), value.into())));
    }
    all
}
