//! `sh`, process groups, SIGINT and SIGTERM.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt as _;
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::Sender;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use tokio::signal::unix::{self, SignalKind};

/// Runs a command line of the user's.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// Fills `part` from that place in the file.
pub fn read_at(file: &File, part: &mut [u8], at: u64) -> io::Result<()> {
    file.read_exact_at(part, at)
}

/// A child, and all that it starts.
pub struct Group(Child);

impl Group {
    /// Starts a child that the terminal's Ctrl-C does not reach.
    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    /// `exited` is told whether the child succeeded.
    pub fn watch(child: Child, exited: Sender<bool>) -> io::Result<Self> {
        let pid = Pid::from_child(&child);
        // Leaves the child unreaped, so that its id stays ours until we have ended its group.
        std::thread::spawn(move || {
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let ended = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options));
            exited.send(matches!(ended, Ok(Some(status)) if status.exit_status() == Some(0)))
        });
        Ok(Self(child))
    }

    /// Ends whatever still runs, and gives the child's status.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        // Either fails only when there is nothing left to end.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.kill();
        self.0.wait()
    }
}

/// The requests to stop.
pub struct Signals(unix::Signal, unix::Signal);

impl Signals {
    pub fn take_over() -> io::Result<Self> {
        let interrupt = unix::signal(SignalKind::interrupt())?;
        Ok(Self(interrupt, unix::signal(SignalKind::terminate())?))
    }

    pub async fn next(&mut self) {
        tokio::select! { _ = self.0.recv() => {}, _ = self.1.recv() => {} }
    }
}
