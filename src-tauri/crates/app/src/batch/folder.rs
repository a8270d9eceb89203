//! An item's own folder: what goes in, and what is taken out when it is done.

use std::{
    io,
    path::{Path, PathBuf},
};

use retinue_batch::{File, MOST_ITEM_BYTES, Made, Name};
use retinue_ledger::Ticket;
use retinue_tools::disk;

const MOST_REPORT_CHARACTERS: usize = 20_000;

/// Where a crew's folders go. Only this user can enter it, since it may be in the system's temporary folder.
pub(super) fn root_in(dir: &Path) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(disk::THROWAWAY).tempdir_in(dir)
}

pub(super) fn lay_out(folder: &Path, inputs: &[File]) -> io::Result<PathBuf> {
    std::fs::create_dir(folder)?;
    for File { name, content } in inputs {
        let path = folder.join(name.as_str());
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, content)?;
    }
    Ok(folder.to_owned())
}

pub(super) fn gather(folder: &Path, own_dir: &Path, ticket: &Ticket, inputs: &[File]) -> io::Result<Made> {
    let mut left = MOST_ITEM_BYTES;
    let mut read = |path: &Path, base: &Path| {
        let name = Name::of(path, base).ok_or_else(|| io::Error::other("The name of one of its files is not text."))?;
        let content = disk::read(path, left)?;
        left -= content.len() as u64;
        io::Result::Ok(File { name, content })
    };
    let mut made = Made {
        report: ticket.report.iter().flat_map(|text| text.chars()).take(MOST_REPORT_CHARACTERS).collect(),
        given: inputs.iter().map(|file| (file.name.clone(), File::version(&file.content))).collect(),
        ..Made::default()
    };
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            made.files.extend(Some(read(entry.path(), folder)?).filter(|file| !inputs.contains(file)));
        }
    }
    made.removed =
        inputs.iter().map(|file| file.name.clone()).filter(|name| !folder.join(name.as_str()).exists()).collect();
    for path in ticket.files.iter().filter(|path| path.starts_with(own_dir) && path.is_file()) {
        made.kept.push(read(path, own_dir)?);
    }
    Ok(made)
}
