//! Merging the copy back. First the person's newer edits come into the copy, then the copy goes out as one change.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use retinue_protocol::tickets::Pause;
use retinue_tools::{Context, Draft, ToolError, blocking, disk, sensitive::is_secret, text::Text};
use similar::TextMerge;

use super::{
    Places,
    tree::{self, Item},
};

const OURS: &str = "your copy";
const THEIRS: &str = "the person's folder";
const MAX_BYTES: usize = 512 << 20;

/// One path where the copy differs from its base.
#[derive(Hash)]
struct Work {
    path: PathBuf,
    base: Item,
    ours: Item,
}

/// Merges the developer's work into the person's folder, through the journal and with one prompt at most.
pub async fn merge_copy(cx: &Context) -> Result<(), ToolError> {
    let Some(places) = Places::of(cx)?.filter(|_| cx.files.private_copy().is_some() && !cx.grant.read_only()) else {
        return Ok(());
    };
    let turn = turn_in(&places.folder);
    let _turn = turn.lock().await;
    let (places, files) = (Arc::new(places), cx.files.clone());

    let at = places.clone();
    let (work, digest) = blocking(move || {
        let work = find_work(&at)?;
        work.iter()
            .try_for_each(|work| files.check_writable(&at.folder.join(&work.path)).map_err(|error| revert(&error)))?;
        let (work, mut digest) = (catch_up(&at, work)?, DefaultHasher::new());
        work.hash(&mut digest);
        Ok::<_, ToolError>((Arc::new(work), digest.finish()))
    })
    .await?;
    if work.is_empty() {
        return Ok(());
    }
    let (at, drafted) = (places.clone(), work.clone());
    cx.files.change(&format!("merge {digest}"), move |draft| compose(draft, &at.folder, &drafted)).await?;
    Ok(blocking(move || work.iter().try_for_each(|work| work.ours.write(&places.base.join(&work.path)))).await?)
}

/// Developers on one folder merge in turn, so that each prompt shows a diff against what will really be there.
fn turn_in(folder: &Path) -> Arc<tokio::sync::Mutex<()>> {
    static TURNS: Mutex<BTreeMap<PathBuf, Weak<tokio::sync::Mutex<()>>>> = Mutex::new(BTreeMap::new());
    let mut turns = TURNS.lock();
    turns.retain(|_, turn| turn.strong_count() > 0);
    let turn = turns.get(folder).and_then(Weak::upgrade).unwrap_or_default();
    turns.insert(folder.to_owned(), Arc::downgrade(&turn));
    turn
}

fn revert(cause: &impl std::fmt::Display) -> ToolError {
    ToolError::Failed(format!("Your copy was not merged. {cause} Put that right in your copy, then report again."))
}

/// Deletions come first, so that a file can take the place of a folder, and the other way round.
fn find_work(places: &Places) -> Result<Vec<Work>, ToolError> {
    if !places.copy.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return Err(revert(&format!("{} is no longer a folder.", places.copy.display())));
    }
    let ours = tree::source_files(&places.copy, None).map_err(|error| revert(&error))?;
    let paths: BTreeSet<_> = tree::all_files(&places.base)?.into_iter().chain(ours).collect();
    let (mut work, mut bytes) = (Vec::new(), 0);
    for path in paths {
        let (base, ours) = (Item::read(&places.base.join(&path))?, Item::read(&places.copy.join(&path))?);
        if base == ours {
            continue;
        }
        bytes += ours.len() + base.len();
        if bytes > MAX_BYTES {
            return Err(revert(&format!(
                "It changes over {} of files that are not ignored.",
                disk::size(MAX_BYTES as u64)
            )));
        }
        if has_markers(&ours) && !has_markers(&base) {
            return Err(revert(&format!("{} still has conflict markers (<<<<<<<).", path.display())));
        }
        work.push(Work { path, base, ours });
    }
    work.sort_by_key(|work| work.ours != Item::Absent);
    Ok(work)
}

fn has_markers(item: &Item) -> bool {
    text(item).is_some_and(|text| text.content.lines().any(|line| line.strip_prefix("<<<<<<< ") == Some(OURS)))
}

fn text(item: &Item) -> Option<Text> {
    let Item::File { bytes, .. } = item else { return None };
    Text::decode(bytes).filter(|text| text.encode(&text.content).as_ref() == Some(bytes))
}

/// Brings what has changed in the folder since into the copy and its base. It returns the work that is left.
fn catch_up(places: &Places, mut work: Vec<Work>) -> Result<Vec<Work>, ToolError> {
    let mut conflicts = Vec::new();
    for Work { path, base, ours } in &mut work {
        let theirs = Item::read(&places.folder.join(&path))?;
        if theirs == *base || theirs == *ours {
            continue;
        }
        if is_secret(&places.folder.join(&path)) {
            return Err(revert(&format!("{} would replace a secret file of the person's.", path.display())));
        }
        match combine(base, ours, &theirs) {
            Some((combined, conflicted)) => {
                conflicts.extend(
                    conflicted.then(|| format!("{}: both versions are in the copy, between markers", path.display())),
                );
                *ours = combined;
            }
            // The person's side wins until the developer decides otherwise.
            None => {
                let aside = places.set_aside.join(&path);
                ours.write(&aside)?;
                let yours =
                    if *ours == Item::Absent { "deleted it".into() } else { format!("made {}", aside.display()) };
                let now = if theirs == Item::Absent { "deleted it" } else { "changed it" };
                conflicts.push(format!(
                    "{}: the folder {now} and the copy now follows; the developer had {yours}",
                    path.display()
                ));
                *ours = theirs.clone();
            }
        }
        ours.write(&places.copy.join(&path))?;
        theirs.write(&places.base.join(&path))?;
        *base = theirs;
    }
    if conflicts.is_empty() {
        work.retain(|work| work.base != work.ours);
        return Ok(work);
    }
    let message = format!(
        "Nothing was merged: the folder has changed in the same places as the developer's copy.\n- {}\n\
         On Continue, the developer settles this in the copy, tests it and reports again.",
        conflicts.join("\n- ")
    );
    Err(ToolError::Pause(Pause::Conflict, message))
}

/// A three-way merge, and whether it has conflict markers. `None` unless both sides are files of the same kind.
fn combine(base: &Item, ours: &Item, theirs: &Item) -> Option<(Item, bool)> {
    let (Item::File { executable: ours_runs, .. }, Item::File { executable: theirs_runs, .. }) = (ours, theirs) else {
        return None;
    };
    let (base_text, base_runs) = match base {
        Item::File { executable, .. } => (text(base)?.content, *executable),
        _ => (String::new(), false),
    };
    let (ours, theirs) = (text(ours)?, text(theirs)?);
    let mut merge = TextMerge::from_lines(base_text.as_str(), ours.content.as_str(), theirs.content.as_str());
    merge.labels("base", OURS, THEIRS);
    let executable = if *ours_runs == base_runs { *theirs_runs } else { *ours_runs };
    Some((Item::File { bytes: theirs.encode(&merge.to_string())?, executable }, merge.is_conflicted()))
}

fn compose(draft: &mut Draft, folder: &Path, work: &[Work]) -> Result<String, ToolError> {
    draft.merging();
    for Work { path, base, ours } in work {
        let target = folder.join(path);
        // From this read on, the journal refuses the change if the file changes.
        draft.read(&target)?;
        match (Item::read(&target)?, ours) {
            (theirs, _) if theirs == *ours => {}
            (theirs, _) if theirs != *base => {
                return Err(ToolError::Failed(format!(
                    "{} changed just now in the folder. Report again.",
                    path.display()
                )));
            }
            (_, Item::Absent) => {
                draft.remove(&target)?;
                target.ancestors().skip(1).try_for_each(|parent| draft.remove_if_emptied(parent))?;
            }
            (_, Item::Link(to)) => draft.link(&target, to)?,
            (theirs, Item::File { bytes, executable }) => {
                let mode = match theirs {
                    Item::File { executable: before, .. } if before == *executable => None,
                    Item::File { .. } => disk::mode(&target.metadata()?).map(|mode| match executable {
                        true => mode | (mode & 0o444) >> 2,
                        false => mode & !0o111,
                    }),
                    _ => executable.then_some(0o755),
                };
                draft.put(&target, bytes.clone(), mode)?;
            }
        }
    }
    Ok(String::new())
}
