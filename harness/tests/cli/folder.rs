//! A temporary folder to run commands in.

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, command, run};

pub struct Folder(TempDir);

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Runs a command line whose words are parted by spaces.
    pub fn run(&self, line: &str) -> Ran {
        let words = Vec::from_iter(line.split_whitespace());
        run(command(&words).current_dir(&self.0), b"")
    }

    /// Like `run`, and insists on an exit code.
    pub fn expect(&self, code: i32, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.code, code, "{line}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// Insists on exit code 2, with one line that names `cause`.
    pub fn refused(&self, line: &str, cause: &str) -> String {
        let Ran { stderr, .. } = self.expect(2, line);
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        assert!(stderr.contains(cause), "{cause}: {stderr}");
        stderr
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}
