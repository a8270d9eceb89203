//! Putting items' outputs in the person's folder, through the journal. What a worker sends is never trusted.

use std::path::PathBuf;

use retinue_batch::{File, Made, Name};
use retinue_tools::{
    Context, Draft, ToolError, resolve,
    sensitive::{is_secret, runs_by_itself},
};

use super::{intake::Planned, record::Applied};

#[derive(Clone)]
pub(super) struct Delivery {
    number: usize,
    folder: PathBuf,
    /// The files that it was given, and so may replace or remove.
    inputs: Vec<PathBuf>,
    made: Made,
}

impl Delivery {
    pub fn new(cx: &Context, number: usize, item: &Planned, handed_on: &[&Applied], made: Made) -> Self {
        let granted = item.file.as_ref().map(|(folder, _)| folder).filter(|folder| cx.grant.folders.contains(folder));
        let inputs = item.file.iter().chain(handed_on.iter().flat_map(|earlier| &earlier.files));
        Self {
            number,
            folder: granted.map_or_else(|| cx.files.base().to_owned(), PathBuf::clone),
            inputs: inputs.map(|(folder, name)| folder.join(name.as_str())).collect(),
            made,
        }
    }

    fn draft(self, draft: &mut Draft, own_dir: &std::path::Path) -> Result<(), ToolError> {
        let unchanged = |name: &Name, there: &[u8]| {
            if self.made.given.contains(&(name.clone(), File::version(there))) {
                return Ok(());
            }
            Err(ToolError::Failed(format!(
                "{} was changed while this item worked on it. Retry does the item again, on what it holds now.",
                name.as_str()
            )))
        };
        for File { name, content } in self.made.files {
            let path = resolve(&self.folder, name.as_str())?;
            match draft.read(&path)? {
                // Applied before a crash, and not yet noted.
                Some(there) if there == content => {}
                Some(_) if !self.inputs.contains(&path) => {
                    return Err(ToolError::Failed(format!(
                        "Its output would replace {}, which already exists.",
                        name.as_str()
                    )));
                }
                Some(there) => unchanged(&name, &there).and_then(|()| draft.put(&path, content, None))?,
                None => draft.put(&path, content, None)?,
            }
        }
        for name in &self.made.removed {
            let path = self.folder.join(name.as_str());
            if self.inputs.contains(&path)
                && let Some(there) = draft.read(&path)?
            {
                unchanged(name, &there).and_then(|()| draft.remove(&path))?;
            }
        }
        for File { name, content } in self.made.kept {
            draft.put(&own_dir.join(format!("item-{}", self.number + 1)).join(name.as_str()), content, None)?;
        }
        Ok(())
    }

    /// Whether it touches a file that asks in every mode.
    fn must_ask(&self) -> bool {
        let names = self.made.files.iter().map(|file| &file.name).chain(&self.made.removed);
        names.map(|name| self.folder.join(name.as_str())).any(|path| is_secret(&path) || runs_by_itself(&path))
    }

    fn applied(&self) -> Applied {
        let files = self.made.files.iter().map(|file| (self.folder.clone(), file.name.clone())).collect();
        Applied { number: self.number, report: self.made.report.clone(), files }
    }
}

async fn change(cx: &Context, deliveries: Vec<Delivery>) -> Result<(), ToolError> {
    let (cx, own_dir) = (cx.for_call(format!("{:032x}", fastrand::u128(..))), cx.dir.clone());
    let compose = move |draft: &mut Draft| {
        deliveries.into_iter().try_for_each(|delivery| delivery.draft(draft, &own_dir))?;
        Ok(String::new())
    };
    cx.files.change("batch", compose).await.map(drop)
}

fn are_apart(deliveries: &[Delivery]) -> bool {
    let mut targets = std::collections::HashSet::new();
    deliveries.iter().all(|it| it.made.files.iter().all(|file| targets.insert((&it.folder, &file.name))))
}

/// Results that have come together are one change, which is far quicker. Those that must ask are a second, with one
/// prompt.
pub(super) async fn apply(cx: &Context, deliveries: Vec<Delivery>) -> Vec<(usize, Result<Applied, ToolError>)> {
    let (asking, plain) = deliveries.into_iter().partition(Delivery::must_ask);
    let mut results = apply_together(cx, plain).await;
    results.extend(apply_together(cx, asking).await);
    results
}

/// If they cannot be applied as one, each is tried alone, so that a bad one fails alone. A refusal stands for all.
async fn apply_together(cx: &Context, deliveries: Vec<Delivery>) -> Vec<(usize, Result<Applied, ToolError>)> {
    let mut together = None;
    if deliveries.len() > 1 && are_apart(&deliveries) {
        together = Some(change(cx, deliveries.clone()).await).filter(|made| !matches!(made, Err(ToolError::Failed(_))));
    }
    let mut results = Vec::new();
    for delivery in deliveries {
        let applied = delivery.applied();
        let made = match &together {
            Some(made) => made.clone(),
            None => change(cx, vec![delivery]).await,
        };
        results.push((applied.number, made.map(|()| applied)));
    }
    results
}
