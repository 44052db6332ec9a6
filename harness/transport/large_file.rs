//! Reads a large file in two halves at once. Getting fresh memory for it takes a fifth of the time
//! that checking a manifest does, and nothing else can begin until then.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;

use super::platform::read_at;
use crate::catalogue::data;

/// Below this, a thread saves nothing.
const LARGE: u64 = 4 << 20;

/// `None` when there are more than `limit` bytes.
pub fn read_within(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if !(LARGE..=limit).contains(&length) {
        return data::take_within(file, length, limit);
    }
    let bytes = bytemuck::allocation::try_zeroed_vec(length as usize);
    let mut bytes = bytes.map_err(|()| ErrorKind::OutOfMemory)?;
    let (front, back) = bytes.split_at_mut(length as usize / 2);
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, || read_at(&file, front, 0))?;
        read_at(&file, back, length / 2)?;
        other.join().map_err(|_| ErrorKind::Other)?
    })?;
    Ok(Some(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_join_up() {
        let bytes = Vec::from_iter((0..LARGE + 1).map(|at| (at % 251) as u8));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        assert!(read_within(file.path(), LARGE + 1).unwrap() == Some(bytes));
        assert!(read_within(file.path(), LARGE).unwrap().is_none());
    }
}
