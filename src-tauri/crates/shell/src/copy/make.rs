//! Making the copy: a clone with no hooks if the folder is a repository, then the files as they are now.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Stdio,
};

use retinue_tools::{Context, ToolError, blocking, disk, sensitive::is_secret};
use tokio_util::sync::CancellationToken;

use super::{
    Places,
    tree::{self, Item},
};
use crate::process::in_own_session;

/// A larger file is data. It stays out of the copy, and commands can read it where it is.
const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_BYTES: u64 = 1 << 30;

/// Makes `cx` work in the ticket's private copy, which the first attempt makes and later ones find again.
pub async fn open_copy(cx: &mut Context) -> Result<(), ToolError> {
    let Some(places) = Places::of(cx)? else { return Ok(()) };
    let (fresh, home, stop) = (places.clone(), cx.files.home().to_owned(), CancellationToken::new());
    let (_stop_on_drop, running) = (stop.clone().drop_guard(), cx.files.hold());
    if blocking(move || start(&fresh)).await? {
        let tracked = clone(&places).await;
        let (places, ready) = (places.clone(), places.clone());
        let left_out = blocking(move || {
            let _running = running;
            fill(&places, &home, tracked, &stop)
        })
        .await
        .map_err(|error| ToolError::Failed(format!("The developer's copy of the folder could not be made. {error}")))?;
        // Otherwise git would show them as deleted.
        for paths in left_out.chunks(200) {
            let words = ["update-index", "--skip-worktree", "--"].map(OsStr::new).into_iter();
            git(&ready.copy, words.chain(paths.iter().map(|path| path.as_os_str()))).await;
        }
        blocking(move || finish(&ready)).await?;
    } else {
        let places = places.clone();
        let changed = blocking(move || {
            let _running = running;
            refresh(&places, &home, &stop)
        });
        cx.files.mark_outdated(changed.await?);
    }
    cx.files.work_in(places.copy);
    cx.files.mark_seen();
    Ok(())
}

/// Whether the copy is still to be made. What a crash left of one is cleared away.
fn start(places: &Places) -> io::Result<bool> {
    if places.ready.exists() {
        return Ok(false);
    }
    for folder in [&places.copy, &places.base] {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        disk::make_folders(folder)?;
    }
    Ok(true)
}

/// The mark reaches the disk after the files do: one that a power cut had emptied would be merged back as an edit.
fn finish(places: &Places) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(fs::File::open(&places.base)?)?;
    #[cfg(target_os = "macos")]
    rustix::fs::sync();
    disk::replace(&places.ready, io::empty(), None, None)?;
    disk::sync_folder(places.ready.parent().unwrap_or(&places.ready));
    Ok(())
}

/// Clones the history, and returns the files that git tracks. Without git or a repository, the copy is a plain one.
async fn clone(places: &Places) -> BTreeSet<PathBuf> {
    if !places.folder.join(".git").exists() {
        return BTreeSet::new();
    }
    let options = "clone --quiet --no-checkout --no-hardlinks --template= -c core.hooksPath=/dev/null \
                   -c user.name=Retinue -c user.email=retinue@localhost --";
    let words = options.split(' ').map(OsStr::new).chain([places.folder.as_os_str(), OsStr::new(".")]);
    if git(&places.copy, words).await.is_none() {
        return BTreeSet::new();
    }
    git(&places.copy, ["read-tree", "HEAD"].map(OsStr::new)).await;
    let listed = git(&places.copy, ["ls-files", "-z"].map(OsStr::new)).await.unwrap_or_default();
    String::from_utf8_lossy(&listed).split_terminator('\0').map(PathBuf::from).collect()
}

async fn git<'a>(folder: &Path, words: impl IntoIterator<Item = &'a OsStr>) -> Option<Vec<u8>> {
    let mut command = crate::git().await;
    // Git must not go looking for a repository above the copy.
    command.args(words).current_dir(folder).env("GIT_CEILING_DIRECTORIES", folder.parent()?);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = Box::into_pin(in_own_session(command).spawn().ok()?.wait_with_output()).await.ok()?;
    if !output.status.success() {
        tracing::warn!(error = %String::from_utf8_lossy(&output.stderr).trim(), "git failed while making a private copy");
    }
    output.status.success().then_some(output.stdout)
}

fn size(path: &Path) -> u64 {
    path.symlink_metadata().map_or(0, |metadata| metadata.len())
}

fn is_copied(folder: &Path, path: &Path, home: &Path) -> bool {
    let path = folder.join(path);
    size(&path) <= MAX_FILE_BYTES && !is_secret(&path) && (!path.starts_with(home) || folder.starts_with(home))
}

/// Brings in what the person has changed since the last attempt, and returns those files. Where both have changed a
/// file, the merge decides. A folder that has outgrown the limits brings nothing.
fn refresh(places: &Places, home: &Path, stop: &CancellationToken) -> io::Result<Vec<PathBuf>> {
    let (Places { folder, copy, base, .. }, mut changed) = (places, Vec::new());
    let Ok(present) = tree::source_files(folder, Some(home)) else { return Ok(changed) };
    let paths = present.into_iter().chain(tree::all_files(base)?);
    let paths: BTreeSet<_> = paths.filter(|path| is_copied(folder, path, home)).collect();
    let fits = paths.iter().map(|path| size(&folder.join(path))).sum::<u64>() <= MAX_BYTES;
    for path in paths.iter().take_while(|_| fits && !stop.is_cancelled()) {
        let (Ok(theirs), known) = (Item::read(&folder.join(path)), Item::read(&base.join(path))?) else { continue };
        let ours = copy.join(path);
        // The copy goes first: a crash then leaves two sides that agree, not an edit that undoes the person's.
        if theirs != known && Item::read(&ours).is_ok_and(|ours| ours == known) && theirs.write(&ours).is_ok() {
            theirs.write(&base.join(path))?;
            changed.push(ours);
        }
    }
    Ok(changed)
}

/// Copies the files into the copy and the base. It returns the tracked ones that it left out.
fn fill(
    places: &Places,
    home: &Path,
    tracked: BTreeSet<PathBuf>,
    stop: &CancellationToken,
) -> io::Result<Vec<PathBuf>> {
    let Places { folder, copy, base, .. } = places;
    let mut paths = tracked.clone();
    if folder.exists() {
        paths.extend(tree::source_files(folder, Some(home))?);
    }
    let (paths, mut left_out): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_copied(folder, path, home));
    if paths.iter().map(|path| size(&folder.join(path))).sum::<u64>() > MAX_BYTES {
        let limit = disk::size(MAX_BYTES);
        return Err(io::Error::other(format!(
            "{} holds over {limit}. Pick the project's own folder.",
            folder.display()
        )));
    }
    disk::overlapped(&paths, |path| {
        if stop.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let item = Item::read(&folder.join(path))?;
        [copy, base].into_iter().try_for_each(|root| item.write_new(&root.join(path)))
    })?;
    if let (true, Ok(rules)) = (copy.join(".git").is_dir(), Item::read(&folder.join(".git/info/exclude"))) {
        rules.write_new(&copy.join(".git/info/exclude"))?;
    }
    left_out.retain(|path| tracked.contains(path));
    Ok(left_out)
}
