//! Files that always ask: secrets, and files that run by themselves. Both are known by name, in any letter case.

use std::path::Path;

/// In these lists `a/b` is two neighbouring parts of a path, anywhere in it, and `*.x` is an ending.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    ".env", "*.env", ".envrc", ".dev.vars", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks",
    "*.keystore", "*.kdbx", "*.keychain", "*.keychain-db", "*.keyring", "*.tfvars", "*.tfstate", "*.ovpn", "id_rsa",
    "id_dsa", "id_ecdsa", "id_ed25519", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", ".netrc",
    "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token", ".git-credentials",
    ".git/config", ".docker/config.json", ".config/gh", ".config/gcloud", ".config/rclone", ".config/google-chrome",
    ".config/chromium", ".mozilla", ".cargo/credentials", "credentials.json", "credentials.toml", "secrets.json",
    "secrets.toml", "secrets.yaml", "secrets.yml", "service-account.json", "wallet.dat", ".bash_history",
    ".zsh_history", "library/keychains", "library/cookies", "user data/default",
];

/// `.env.local` holds secrets, and these are the blank forms for it.
const BLANK_FORMS: &[&str] = &[".example", ".sample", ".template", ".dist"];

#[rustfmt::skip]
const RUN_BY_THEMSELVES: &[&str] = &[
    ".git", ".githooks", ".husky", ".gitconfig", ".config/git", ".hg/hgrc", ".pre-commit-config.yaml",
    ".github/workflows", ".gitlab-ci.yml", ".vscode/tasks.json", ".vscode/settings.json", ".devcontainer",
    ".mcp.json", ".cargo/config", ".cargo/config.toml", ".envrc", ".profile", ".bashrc", ".bash_profile",
    ".bash_login", ".bash_logout", ".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".xprofile",
    ".xinitrc", ".vimrc", ".config/fish", ".config/nvim", ".config/autostart", ".config/systemd",
    ".config/environment.d", ".local/bin", "*.desktop", "launchagents", "launchdaemons", "programs/startup",
    "autorun.inf", "*profile.ps1", ".agents/skills",
];

pub fn is_secret(path: &Path) -> bool {
    let parts = parts(path);
    let is_env = |name: &String| name.starts_with(".env.") && !BLANK_FORMS.iter().any(|form| name.ends_with(form));
    parts.last().is_some_and(is_env) || listed(SECRETS, &parts)
}

pub fn runs_by_itself(path: &Path) -> bool {
    listed(RUN_BY_THEMSELVES, &parts(path))
}

fn parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().to_lowercase()).collect()
}

fn listed(list: &[&str], parts: &[String]) -> bool {
    list.iter().any(|entry| match (entry.strip_prefix('*'), entry.split_once('/')) {
        (Some(ending), _) => parts.last().is_some_and(|name| name.ends_with(ending)),
        (_, Some((parent, child))) => parts.windows(2).any(|pair| pair[0] == parent && pair[1] == child),
        _ => parts.iter().any(|part| part == entry),
    })
}
