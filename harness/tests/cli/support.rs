//! Runs the real binary, and reads what it leaves behind.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ard-conformance");
pub const EDITIONS: [&str; 4] = ["0.9-launch", "0.9", "0.91", "0.91-kind"];
/// An empty variable counts as unset.
#[rustfmt::skip]
const NO_PROXIES: [(&str, &str); 7] = [
    ("http_proxy", ""), ("https_proxy", ""), ("HTTPS_PROXY", ""), ("all_proxy", ""), ("ALL_PROXY", ""),
    ("no_proxy", ""), ("NO_PROXY", ""),
];

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(args)
        .env_remove("ARD_HEADERS")
        .env_remove("CLICOLOR_FORCE")
        .envs(NO_PROXIES);
    command
}

/// A slow machine adds lines of progress to any run.
fn without_progress(stderr: &str) -> String {
    let lines = stderr.split_inclusive('\n');
    lines.filter(|it| !it.starts_with("progress: ")).collect()
}

/// Hides the system's root certificates.
pub fn without_roots(command: &mut Command) {
    command.envs([("SSL_CERT_FILE", "/dev/null"), ("SSL_CERT_DIR", "")]);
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
        stderr: without_progress(&String::from_utf8(output.stderr).unwrap()),
        record: Value::Null,
    }
}

/// What a command that has to succeed prints.
pub fn printed(args: &[&str]) -> String {
    let ran = run(&mut command(args), b"");
    assert_eq!(ran.code, 0, "{args:?}: {}", ran.stderr);
    ran.stdout
}

/// Runs a command that judges, with `--json` put in after its name.
pub fn judge(args: &[&str]) -> Ran {
    judge_with(args, b"", |_| {})
}

/// Like [`judge`], for a command line whose words are parted by spaces.
pub fn judge_line(line: &str) -> Ran {
    judge(&Vec::from_iter(line.split_whitespace()))
}

pub fn judge_with(args: &[&str], stdin: &[u8], prepare: impl FnOnce(&mut Command)) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("record.json");
    let (name, rest) = args.split_at(if args[0] == "fuzz" { 2 } else { 1 });
    let mut command = command(name);
    prepare(command.arg("--json").arg(&path).args(rest));
    let ran = run(&mut command, stdin);
    let record = read_json(&path);
    Ran { record, ..ran }
}

/// `Null` when there is no such file.
pub fn read_json(path: impl AsRef<Path>) -> Value {
    std::fs::read(path).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
}

pub fn temp_file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

/// The items of the array `member` in each JSON file of a folder.
pub fn read_all(folder: &str, member: &str) -> Vec<Value> {
    let files = std::fs::read_dir(folder).unwrap();
    let files = files.map(|file| read_json(file.unwrap().path()));
    Vec::from_iter(files.flat_map(|file| file[member].as_array().unwrap().clone()))
}

pub fn wait_until(what: &str, done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !done() {
        assert!(Instant::now() < deadline, "{what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn assert_ends(pid_file: &Path) {
    let pid = std::fs::read_to_string(pid_file).unwrap();
    wait_until("a grandchild is left running", || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", pid.trim()])
            .output()
            .unwrap();
        matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
    });
}

/// Sends a signal to a child, and gives the exit code that it ends with.
#[cfg(unix)]
pub fn stop(child: &mut Child, signal: Signal) -> Option<i32> {
    kill_process(Pid::from_child(child), signal).unwrap();
    child.wait().unwrap().code()
}

/// Like [`judge`], with 1 GB of memory and a deadline. It insists on a record with the verdict.
pub fn judge_capped(args: &[&str]) -> Ran {
    const DEADLINE: Duration = Duration::from_secs(300);
    let folder = tempfile::tempdir().unwrap();
    let [record, stdout, stderr] = ["record", "out", "err"].map(|name| folder.path().join(name));
    let mut child = Command::new("sh")
        .args([
            "-c",
            r#"ulimit -d 976562 && exec "$@""#,
            "sh",
            BINARY,
            args[0],
            "--json",
        ])
        .arg(&record)
        .args(&args[1..])
        .env_remove("ARD_HEADERS")
        .env_remove("CLICOLOR_FORCE")
        .envs(NO_PROXIES)
        .stdout(std::fs::File::create(&stdout).unwrap())
        .stderr(std::fs::File::create(&stderr).unwrap())
        .spawn()
        .unwrap();
    let started = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if started.elapsed() > DEADLINE {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let status = child.wait().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|path| std::fs::read_to_string(path).unwrap());
    let (Some(code), Ok(record)) = (status.code(), std::fs::read(record)) else {
        panic!("{args:?} left no record, with {status}: {stderr}");
    };
    let record: Value = serde_json::from_slice(&record).unwrap();
    let mut cases = record["results"].as_array().unwrap().iter();
    let passed = match cases.all(|case| case["added"] == true) {
        true => "incomplete",
        false => "conformant",
    };
    let verdict = [passed, "not-conformant", "", "incomplete"][code as usize];
    assert_eq!(record["verdict"], verdict, "{args:?}: {stderr}");
    Ran {
        code,
        stdout,
        stderr: without_progress(&stderr),
        record,
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_says(&self, text: &str) {
        let Self { stdout, stderr, .. } = self;
        assert!(stdout.contains(text), "no {text:?} in:\n{stdout}{stderr}");
    }

    #[track_caller]
    pub fn assert_code(&self, code: i32) {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
    }

    #[track_caller]
    pub fn assert_gap(&self, cause: &str) {
        let gaps = self.record["gaps"].to_string();
        assert!(gaps.contains(cause), "no {cause:?} in {gaps}");
    }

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
        let complaints = tempfile::NamedTempFile::new().unwrap();
        let mut child = command(args)
            .stdout(Stdio::piped())
            .stderr(complaints.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut url)
            .unwrap();
        if !url.starts_with("http") {
            let _ = child.kill();
            let (status, said) = (child.wait(), std::fs::read_to_string(complaints));
            panic!("{args:?} did not start: {url:?}, {status:?}, {said:?}");
        }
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
