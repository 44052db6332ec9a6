//! A child process that cannot hang us, flood us or outlive us.

use std::io::{self, ErrorKind, Read, Write as _};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::platform::Group;
use super::{interrupt, lock};

/// How much of the end of the child's standard error is shown.
const STDERR_BYTES: usize = 2000;
const POLL: Duration = Duration::from_millis(50);
/// How long a child that has closed its output gets to end by itself.
const GRACE: Duration = Duration::from_millis(500);

pub struct Process {
    /// `None` once it has been ended.
    group: Option<Group>,
    stdout: Option<ChildStdout>,
    input: Option<Sender<Vec<u8>>>,
    /// Whether it succeeded.
    exited: Receiver<bool>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_closed: Receiver<()>,
    status: Option<ExitStatus>,
}

impl Process {
    /// Starts it in a group of its own, so that its children can be ended with it.
    pub fn start(command: &mut Command, stdout: Stdio) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(stdout)
            .stderr(Stdio::piped());
        let mut child = Group::spawn(command).map_err(|error| {
            let program = command.get_program().display();
            let message = format!("cannot start {program}: {error}");
            io::Error::new(ErrorKind::NotFound, message)
        })?;

        let (input, pending) = mpsc::channel::<Vec<u8>>();
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || pending.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        }
        let stderr = Arc::<Mutex<Vec<u8>>>::default();
        let (closed, stderr_closed) = mpsc::channel();
        if let Some(pipe) = child.stderr.take() {
            let tail = Arc::clone(&stderr);
            thread::spawn(move || {
                keep_tail(pipe, &tail);
                closed.send(())
            });
        }
        let (done, exited) = mpsc::channel();
        Ok(Self {
            stdout: child.stdout.take(),
            group: Some(Group::watch(child, done)?),
            input: Some(input),
            exited,
            stderr,
            stderr_closed,
            status: None,
        })
    }

    pub fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.stdout.take()
    }

    /// Never blocks. A child that does not read shows as one that does not answer.
    pub fn write(&self, bytes: Vec<u8>) {
        if let Some(input) = &self.input {
            let _ = input.send(bytes);
        }
    }

    /// Closes its input, and waits for it to end by itself.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<ExitStatus> {
        self.input = None;
        receive(&self.exited, timeout)?;
        self.end()
    }

    /// Waits for it to end, and says whether it succeeded. What it started is left running.
    pub fn wait_alone(&mut self, timeout: Duration) -> io::Result<bool> {
        self.input = None;
        Ok(receive(&self.exited, timeout)?.unwrap_or(false))
    }

    /// Whether it ends well and in time. Ctrl-C does not cut the wait short.
    pub fn finish(&mut self, timeout: Duration) -> bool {
        self.input = None;
        self.exited.recv_timeout(timeout).unwrap_or(false)
    }

    /// Like `wait`, for a child that is expected to be ending already.
    pub fn wait_briefly(&mut self) -> io::Result<ExitStatus> {
        self.wait(GRACE)
    }

    /// Forgets its standard error so far.
    pub fn clear_stderr(&self) {
        lock(&self.stderr).clear();
    }

    /// Ends it, and gives the end of its standard error.
    pub fn last_words(&mut self) -> Vec<u8> {
        let _ = self.end();
        let _ = self.stderr_closed.recv_timeout(GRACE);
        lock(&self.stderr).clone()
    }

    /// Ends it, and adds the end of its standard error to what went wrong.
    pub fn explain(&mut self, error: &io::Error) -> io::Error {
        let tail = self.last_words();
        let message = match String::from_utf8_lossy(uncut(&tail)).trim() {
            "" if tail.len() > STDERR_BYTES => {
                format!("{error}; its standard error ends in a word of over {STDERR_BYTES} bytes")
            }
            "" => error.to_string(),
            tail => format!("{error}; its standard error ends: {tail}"),
        };
        io::Error::new(error.kind(), message)
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(group) = self.group.take() {
            self.status = Some(group.end()?);
        }
        self.status
            .ok_or_else(|| io::Error::other("its status was lost"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// The next message, or `None` when there will be no more.
pub fn receive<T>(messages: &Receiver<T>, timeout: Duration) -> io::Result<Option<T>> {
    let deadline = Instant::now() + timeout;
    while !interrupt::is_raised() {
        match messages.recv_timeout(POLL) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) if Instant::now() >= deadline => {
                let message = format!("no answer within {timeout:?} (see --timeout)");
                return Err(io::Error::new(ErrorKind::TimedOut, message));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    Err(io::Error::new(ErrorKind::Interrupted, interrupt::MESSAGE))
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        let mut tail = lock(tail);
        tail.extend(buffer.iter().take(count));
        // One byte more shows whether the rest begins a line.
        let excess = tail.len().saturating_sub(STDERR_BYTES + 1);
        tail.drain(..excess);
    }
}

/// The whole lines of a tail that was cut, or else its whole words. A secret that has lost its
/// start could not be recognised.
fn uncut(tail: &[u8]) -> &[u8] {
    if tail.len() <= STDERR_BYTES {
        return tail;
    }
    let tail = tail.trim_ascii_end();
    let line = tail.iter().position(|byte| *byte == b'\n');
    let start = line.or_else(|| tail.iter().position(u8::is_ascii_whitespace));
    start.map_or(&[], |start| &tail[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(stderr: &str) -> String {
        let tail = Mutex::default();
        keep_tail(stderr.as_bytes(), &tail);
        let tail = tail.into_inner().unwrap();
        str::from_utf8(uncut(&tail)).unwrap().trim().to_owned()
    }

    #[test]
    fn standard_error_is_cut_between_lines_or_else_between_words() {
        let long = "é".repeat(STDERR_BYTES);
        assert_eq!(shown("one\ntwo\n"), "one\ntwo");
        assert_eq!(shown(&format!("{long} end\none\ntwo\n")), "one\ntwo");
        assert_eq!(shown(&format!("{long} the end\n")), "the end");
        assert_eq!(shown(&format!("start {long}\n")), "");
        let fits = "a ".repeat(STDERR_BYTES / 2);
        assert_eq!(shown(&format!("first\n{fits}")), fits.trim());
    }
}
