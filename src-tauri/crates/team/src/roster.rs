//! Holds the current [`Cast`], and replaces it when the person's files change.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Weak, mpsc},
    time::Duration,
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use retinue_protocol::Failure;

use crate::{
    Cast, built_in,
    cast::{ROLE_FILE, custom_role, role_files},
    document::{self, Document},
};

/// Editors save in several steps, between which the file is empty or gone.
const SETTLE: Duration = Duration::from_millis(80);

#[derive(Clone)]
pub struct Roster(Arc<Shared>);

struct Shared {
    home: PathBuf,
    shared_skills: Option<PathBuf>,
    cast: Mutex<Arc<Cast>>,
    /// Held while loading, so that an older reading never replaces a newer one.
    loading: Mutex<()>,
    watcher: Mutex<Option<RecommendedWatcher>>,
}

impl Roster {
    pub fn new(home: &Path) -> Self {
        Self::with_shared_skills(home, std::env::home_dir().map(|user| user.join(".agents/skills")))
    }

    /// `shared_skills` stands in for `~/.agents/skills`.
    pub fn with_shared_skills(home: &Path, shared_skills: Option<PathBuf>) -> Self {
        let cast = Mutex::new(Arc::new(Cast::load(home, shared_skills.clone(), None)));
        let (loading, watcher) = Default::default();
        Self(Arc::new(Shared { home: home.to_owned(), shared_skills, cast, loading, watcher }))
    }

    pub fn snapshot(&self) -> Arc<Cast> {
        self.0.cast.lock().clone()
    }

    /// Reads the person's files again. Blocking.
    pub fn reload(&self) {
        let _loading = self.0.loading.lock();
        let cast = Cast::load(&self.0.home, self.0.shared_skills.clone(), Some(&self.snapshot()));
        *self.0.cast.lock() = Arc::new(cast);
    }

    /// Follows the person's files until the last clone is dropped. `on_change` runs on a thread of its own.
    pub fn watch(&self, on_change: impl Fn() + Send + 'static) {
        let (roster, announced) = (Arc::downgrade(&self.0), self.snapshot());
        let follow = move || {
            if let Err(error) = follow(&roster, announced, on_change) {
                tracing::warn!("roles and skills will not reload until the next start: {error}");
            }
        };
        if let Err(error) = std::thread::Builder::new().name("roster".into()).spawn(follow) {
            tracing::warn!("no thread to watch roles and skills: {error}");
        }
    }

    /// Watches both folders, also after one was deleted or replaced.
    fn renew_watches(&self) -> notify::Result<()> {
        for folder in ["roles", "skills"].map(|name| self.0.home.join(name)) {
            if !folder.exists() {
                fs::create_dir(&folder)?;
            }
            if let Some(watcher) = self.0.watcher.lock().as_mut() {
                watcher.watch(&folder, RecursiveMode::Recursive)?;
            }
        }
        Ok(())
    }

    /// Where the person's file for this member is, or would be. Blocking.
    pub fn role_file(&self, id: &str) -> PathBuf {
        let own: Vec<_> = role_files(&self.0.home).into_iter().filter(|files| files.id == id).collect();
        let folder = own.first().map_or_else(|| self.0.home.join("roles").join(id), |files| files.path.clone());
        own.into_iter().find_map(|files| files.text).unwrap_or_else(|| folder.join(ROLE_FILE))
    }

    /// Whether `text` would load as the person's file for this role.
    pub fn check_role(id: &str, text: &str) -> Result<(), String> {
        custom_role(id, text).map(drop)
    }

    /// Replaces a member's persona and keeps the rest of their file. `None` brings the built-in one back. Blocking.
    pub fn set_persona(&self, member: &str, persona: Option<&str>) -> Result<(), Failure> {
        if self.snapshot().member(member).is_none() {
            return Err(Failure::refused(format!("Nobody on the team has the id `{member}`.")));
        }
        let path = self.role_file(member);
        let refuse = |reason: String| Failure::refused(format!("Cannot save {}.", document::problem(&path, &reason)));
        let old = if path.exists() { document::read_text(&path).map_err(refuse)? } else { String::new() };
        let header = Document::split(&old).map_err(refuse)?.header;
        let is_built_in = |text: &str| built_in::member(member).is_some_and(|role| role.persona == text);
        let persona = persona.map(str::trim).filter(|text| !is_built_in(text)).unwrap_or_default();
        let text = format!("---\n{header}---\n{persona}\n");
        Self::check_role(member, &text).map_err(refuse)?;
        if text.len() as u64 > document::MAX_FILE_BYTES {
            return Err(refuse("the persona is too long".into()));
        }
        let says_nothing = header.trim().is_empty() && persona.is_empty();
        self.store(&path, (!says_nothing).then_some(text.as_str()))
    }

    /// Writes a role or skill file atomically, or removes it, and reloads. Blocking.
    pub fn store(&self, path: &Path, text: Option<&str>) -> Result<(), Failure> {
        match (text, path.parent()) {
            (Some(text), Some(folder)) => {
                fs::create_dir_all(folder)?;
                let mut file = tempfile::NamedTempFile::new_in(folder)?;
                file.write_all(text.as_bytes())?;
                file.as_file().sync_all()?;
                file.persist(path).map_err(|error| error.error)?;
            }
            _ if path.exists() => fs::remove_file(path)?,
            _ => {}
        }
        self.reload();
        Ok(())
    }
}

fn follow(roster: &Weak<Shared>, mut announced: Arc<Cast>, on_change: impl Fn()) -> notify::Result<()> {
    let (sender, events) = mpsc::channel();
    // Without the mask, reading the files would count as a change to them.
    let watcher = RecommendedWatcher::new(sender, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
    let Some(shared) = roster.upgrade() else { return Ok(()) };
    *shared.watcher.lock() = Some(watcher);
    drop(shared);
    while let Some(roster) = roster.upgrade().map(Roster) {
        // A folder that is made or removed at this moment fails to be watched.
        let again = |_| {
            std::thread::sleep(SETTLE);
            roster.renew_watches()
        };
        if let Err(error) = roster.renew_watches().or_else(again) {
            tracing::warn!("a folder of roles or skills is not watched: {error}");
        }
        roster.reload();
        let cast = roster.snapshot();
        drop(roster);
        if cast != announced {
            announced = cast;
            on_change();
        }
        if events.recv().is_err() {
            break;
        }
        while events.recv_timeout(SETTLE).is_ok() {}
    }
    Ok(())
}
