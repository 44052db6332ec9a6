//! A validator with no glue: one process for each manifest, which exits 0 to accept and 1 to reject.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use super::{Adapter, Answer, Hello, Operation};
use crate::catalogue::Edition;
use crate::transport::process::Process;

/// Stands for a file that holds the manifest. Without it, the manifest is standard input.
const PLACEHOLDER: &str = "{}";

pub struct ExitCodeAdapter {
    pub program: String,
    pub arguments: Vec<String>,
    pub timeout: Duration,
}

impl Adapter for ExitCodeAdapter {
    /// The name leaves out the arguments, since any of them could be a secret.
    fn hello(&mut self, _: Edition) -> io::Result<Hello> {
        let name = Path::new(&self.program).file_name().unwrap_or_default();
        let name = name.to_string_lossy();
        Ok(Hello::validator(&name, "", &[Operation::Manifest]))
    }

    fn answer(&mut self, _: Operation, input: &[u8]) -> io::Result<Answer> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("ard.json");
        let by_file = self.arguments.iter().any(|word| word.contains(PLACEHOLDER));
        if by_file {
            std::fs::write(&file, input)?;
        }
        let path = file.to_string_lossy();
        let mut command = Command::new(&self.program);
        for word in &self.arguments {
            command.arg(word.replace(PLACEHOLDER, &path));
        }
        let mut process = Process::start(&mut command, Stdio::null())?;
        if !by_file {
            process.write(input.to_vec());
        }
        let read = |status: ExitStatus| match status.code() {
            Some(0) => Ok(Answer::valid()),
            Some(1) => Ok(Answer::invalid("it exited with 1")),
            _ => Err(io::Error::other(format!(
                "the command neither accepted nor rejected ({status})"
            ))),
        };
        let answer = process.wait(self.timeout).and_then(read);
        answer.map_err(|error| process.explain(&error))
    }
}
