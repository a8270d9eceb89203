//! Formulas that were not worked out. The writer gives them empty text, which a reader would take for their result.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::formula::{Position, position};
use crate::package::Package;
use crate::xml::Element;

/// `places` are in the order of their sheets.
pub fn leave_without_values(workbook: &Path, places: &[(usize, Position)]) -> Result<()> {
    let mut package = Package::open(workbook)?;
    for places in places.chunk_by(|one, next| one.0 == next.0) {
        let wanted: HashSet<_> = places.iter().map(|(_, at)| *at).collect();
        package.edit(&format!("xl/worksheets/sheet{}.xml", places[0].0 + 1), |root, splices| {
            for cell in
                root.all("c").filter(|cell| cell.attr("r").and_then(position).is_some_and(|at| wanted.contains(&at)))
            {
                let kind = cell.attribute_node("t").map(|kind| kind.range());
                kind.into_iter()
                    .chain(cell.child("v").map(|value| value.range()))
                    .for_each(|range| splices.replace(range, ""));
            }
            Ok(())
        })?;
    }
    let mended = workbook.with_extension("mended");
    package.save(&mended)?;
    Ok(std::fs::rename(mended, workbook)?)
}
