//! Runs the real binary, and reads what it leaves behind.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::NamedTempFile;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ard-conformance");

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(args)
        .env_remove("ARD_HEADERS")
        .env_remove("CLICOLOR_FORCE");
    command
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The run record, or `Null` when none was written.
    pub record: Value,
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Ran {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // The command may end without reading it.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
        record: Value::Null,
    }
}

/// Runs a command that judges, with `--json` put in after its name.
pub fn judge(args: &[&str]) -> Ran {
    judge_with(args, b"", |_| {})
}

pub fn judge_with(args: &[&str], stdin: &[u8], prepare: impl FnOnce(&mut Command)) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("record.json");
    let mut command = command(&args[..1]);
    prepare(command.arg("--json").arg(&path).args(&args[1..]));
    let ran = run(&mut command, stdin);
    let record = read_json(&path);
    Ran { record, ..ran }
}

/// `Null` when there is no such file.
pub fn read_json(path: &Path) -> Value {
    std::fs::read(path).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
}

pub fn temp_file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

impl Ran {
    pub fn results(&self) -> &[Value] {
        self.record["results"]
            .as_array()
            .unwrap_or_else(|| panic!("no record: {}", self.stderr))
    }

    pub fn case(&self, id: &str) -> &Value {
        let case = self.results().iter().find(|case| case["id"] == id);
        case.unwrap_or_else(|| panic!("no case {id}: {}", self.stdout))
    }

    pub fn outcome(&self, id: &str) -> &str {
        self.case(id)["outcome"].as_str().unwrap()
    }

    pub fn findings(&self) -> impl Iterator<Item = &Value> {
        self.results()
            .iter()
            .flat_map(|case| case["findings"].as_array().unwrap())
    }

    /// The requirements that have a finding of one of these severities, sorted.
    pub fn breached(&self, severities: &[&str]) -> Vec<&str> {
        let found = self
            .findings()
            .filter(|finding| severities.contains(&finding["severity"].as_str().unwrap()));
        let mut ids: Vec<&str> = found
            .map(|finding| finding["requirement"].as_str().unwrap())
            .collect();
        ids.sort();
        ids.dedup();
        ids
    }
}

/// A `reference` process on a free port, which ends when this is dropped.
pub struct Reference {
    child: Child,
    pub url: String,
}

impl Reference {
    pub fn start(args: &[&str]) -> Self {
        Self::spawn(&[&["reference", "--listen", "127.0.0.1:0"], args].concat())
    }

    /// Any command that serves. `url` is its first line.
    pub fn spawn(args: &[&str]) -> Self {
        let mut child = command(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut url)
            .unwrap();
        assert!(url.starts_with("http"), "{args:?} did not start");
        Self {
            child,
            url: url.trim().to_owned(),
        }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
