//! `cmd`, job objects, Ctrl-C and Ctrl-Break.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt as _;
use std::os::windows::io::AsRawHandle as _;
use std::os::windows::process::CommandExt as _;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;

use tokio::signal::windows::{self, CtrlBreak, CtrlC};
use win32job::{ExtendedLimitInfo, Job, JobError};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Runs a command line of the user's.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as it is.
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

/// Fills `part` from that place in the file.
pub fn read_at(file: &File, mut part: &mut [u8], mut at: u64) -> io::Result<()> {
    while !part.is_empty() {
        match file.seek_read(part, at)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => (part, at) = (&mut part[count..], at + count as u64),
        }
    }
    Ok(())
}

/// A child, and all that it starts.
pub struct Group {
    job: Job,
    waiter: JoinHandle<io::Result<ExitStatus>>,
}

impl Group {
    /// Starts a child that the console's Ctrl-C does not reach.
    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
    }

    /// `exited` is told whether the child succeeded.
    pub fn watch(mut child: Child, exited: Sender<bool>) -> io::Result<Self> {
        let job = enclose(&mut child).inspect_err(|_| drop(child.kill()))?;
        let waiter = std::thread::spawn(move || {
            let status = child.wait();
            let _ = exited.send(status.as_ref().is_ok_and(ExitStatus::success));
            status
        });
        Ok(Self { job, waiter })
    }

    /// Ends whatever still runs, and gives the child's status.
    pub fn end(self) -> io::Result<ExitStatus> {
        drop(self.job);
        let lost = |_| io::Error::other("the child's status was lost");
        self.waiter.join().map_err(lost)?
    }
}

/// Puts the child into a job, all of which ends when it is dropped.
fn enclose(child: &mut Child) -> io::Result<Job> {
    let explain = |error: JobError| io::Error::other(error);
    let mut limits = ExtendedLimitInfo::new();
    let job = Job::create_with_limit_info(limits.limit_kill_on_job_close()).map_err(explain)?;
    match job.assign_process(child.as_raw_handle() as isize) {
        // One that has ended already cannot join.
        Err(error) if child.try_wait()?.is_none() => Err(explain(error)),
        _ => Ok(job),
    }
}

/// The requests to stop.
pub struct Signals(CtrlC, CtrlBreak);

impl Signals {
    pub fn take_over() -> io::Result<Self> {
        Ok(Self(windows::ctrl_c()?, windows::ctrl_break()?))
    }

    pub async fn next(&mut self) {
        tokio::select! { _ = self.0.recv() => {}, _ = self.1.recv() => {} }
    }
}
