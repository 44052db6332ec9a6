//! A long-lived child that speaks the adapter protocol. After a breakdown it is started afresh.

use std::io::{self, BufRead as _, BufReader, Read as _};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use super::{Adapter, Answer, Hello, Operation, protocol};
use crate::catalogue::Edition;
use crate::transport::process::{Process, receive};

const LINE_MEBIBYTES: u64 = 16;

pub struct ChildAdapter {
    command: Command,
    timeout: Duration,
    edition: Edition,
    seq: u64,
    running: Option<Running>,
}

struct Running {
    process: Process,
    lines: Receiver<io::Result<Vec<u8>>>,
}

impl ChildAdapter {
    pub fn new(command: Command, timeout: Duration) -> Self {
        Self {
            command,
            timeout,
            edition: Edition::default(),
            seq: 0,
            running: None,
        }
    }

    fn start(&mut self) -> io::Result<(Running, Hello)> {
        let mut process = Process::start(&mut self.command, Stdio::piped())?;
        // Without room in the channel, a child that floods us is held back by its own pipe.
        let (sender, lines) = mpsc::sync_channel(0);
        if let Some(stdout) = process.take_stdout() {
            let mut reader = BufReader::new(stdout);
            std::thread::spawn(move || {
                let mut lines = std::iter::from_fn(|| next_line(&mut reader).transpose());
                lines.try_for_each(|line| sender.send(line))
            });
        }
        let mut running = Running { process, lines };
        let request = protocol::hello_request(self.edition);
        let hello = running.ask(&request, self.timeout, protocol::read_hello)?;
        Ok((running, hello))
    }
}

impl Adapter for ChildAdapter {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        self.edition = edition;
        let (running, hello) = self.start()?;
        self.running = Some(running);
        Ok(hello)
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.start()?.0,
        };
        self.seq += 1;
        running.process.clear_stderr();
        let request = protocol::request(self.seq, operation, input);
        let answer = running.ask(&request, self.timeout, |line| {
            protocol::read_answer(line, self.seq)
        })?;
        self.running = Some(running);
        answer.map_err(|error| io::Error::other(format!("the adapter reports an error: {error}")))
    }
}

impl Drop for ChildAdapter {
    /// Lets the child see the end of its input, so that it can write out coverage or logs.
    fn drop(&mut self) {
        if let Some(running) = &mut self.running {
            let _ = running.process.wait_briefly();
        }
    }
}

impl Running {
    /// An error ends the process.
    fn ask<T>(
        &mut self,
        request: &Value,
        timeout: Duration,
        read: impl Fn(&[u8]) -> io::Result<T>,
    ) -> io::Result<T> {
        self.process.write(format!("{request}\n").into_bytes());
        let reply = receive(&self.lines, timeout).and_then(|line| match line {
            Some(line) => read(&line?),
            None => Err(io::Error::other(match self.process.wait_briefly() {
                Ok(status) => format!("the adapter ended without an answer ({status})"),
                Err(_) => "the adapter closed its output".to_owned(),
            })),
        });
        reply.map_err(|error| self.process.explain(&error))
    }
}

/// The next line that is not blank.
fn next_line(reader: &mut BufReader<std::process::ChildStdout>) -> io::Result<Option<Vec<u8>>> {
    let mut limited = reader.take(LINE_MEBIBYTES << 20);
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        let read = limited.read_until(b'\n', &mut line)?;
        if limited.limit() == 0 {
            return Err(io::Error::other(format!(
                "the adapter wrote over {LINE_MEBIBYTES} MiB without an answer"
            )));
        }
        if read == 0 {
            return Ok(None);
        }
    }
    Ok(Some(line))
}
