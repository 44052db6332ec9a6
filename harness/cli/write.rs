//! Reads and writes files, with errors that name them. Nobody ever sees a half-written file.

use std::fs::File;
use std::io::{BufWriter, Write as _};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use tempfile::NamedTempFile;

/// One error that names every step that failed.
pub fn all_of(steps: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let errors = steps.into_iter().filter_map(Result::err);
    let errors = Vec::from_iter(errors.map(|error| format!("{error:#}")));
    ensure!(errors.is_empty(), errors.join("; "));
    Ok(())
}

pub fn check_path(path: &Path) -> Result<()> {
    let check = || -> Result<()> {
        if !is_device(path) {
            draft_beside(path)?;
        } else if path.is_file() || path.is_dir() || !path.exists() {
            // A link. A pipe is not tried, since its reader would take that for the end.
            File::options().append(true).create(true).open(path)?;
        }
        Ok(())
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// The text is never whole in memory: escapes can make it six times the size of a record.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    replace(path, |file| {
        let mut out = BufWriter::new(file);
        serde_json::to_writer_pretty(&mut out, value)?;
        out.write_all(b"\n")?;
        out.flush()
    })
}

pub fn pretty(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, |mut file| file.write_all(bytes))
}

/// Replaces a file in one step, so that nobody ever reads half a report.
fn replace(path: &Path, fill: impl FnOnce(&File) -> std::io::Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        if is_device(path) {
            return Ok(fill(&File::create(path)?)?);
        }
        let draft = draft_beside(path)?;
        // Before the content, which the old file's mode may be there to keep private.
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        fill(draft.as_file())?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// `/dev/stdout`, a pipe or a link has to be written through, not replaced.
fn is_device(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let ends_in_slash = path.to_string_lossy().ends_with('/');
    ensure!(!path.is_dir() && !ends_in_slash, "it is a folder");
    let folder = path.parent().filter(|it| *it != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // A name that the file system cannot hold would otherwise show only at the renaming.
    path.try_exists()?;
    Ok(tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?)
}
