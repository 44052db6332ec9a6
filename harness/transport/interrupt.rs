//! Ctrl-C and SIGTERM. Once one arrives, nothing more is asked of any target, so that the run
//! comes to its usual end, stops its children and writes its reports.

use std::sync::LazyLock;

use tokio::sync::oneshot;
use tokio::sync::watch::Sender;

use super::platform::Signals;

pub const MESSAGE: &str = "the run was interrupted";
/// What a shell reports for a process that Ctrl-C ended.
const EXIT_AT_ONCE: i32 = 130;

static RAISED: LazyLock<Sender<bool>> = LazyLock::new(|| Sender::new(false));

/// Takes over both signals. A second one ends the process at once.
pub fn listen() -> std::io::Result<()> {
    static LISTENING: std::sync::Once = std::sync::Once::new();
    let mut signals = Signals::take_over()?;
    LISTENING.call_once(|| {
        tokio::spawn(async move {
            loop {
                signals.next().await;
                if RAISED.send_replace(true) {
                    std::process::exit(EXIT_AT_ONCE);
                }
            }
        });
    });
    Ok(())
}

pub fn is_raised() -> bool {
    *RAISED.borrow()
}

/// The work's result, or `None` if a signal comes first.
pub async fn unless_raised<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut raised = RAISED.subscribe();
    tokio::select! {
        biased;
        _ = raised.wait_for(|raised| *raised) => None,
        done = work => Some(done),
    }
}

/// Like [`unless_raised`], for work that never waits. A signal leaves it behind on its own thread.
pub(super) async fn abandoning<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<Option<T>> {
    let (done, result) = oneshot::channel();
    let working = async {
        std::thread::Builder::new().spawn(move || drop(done.send(work())))?;
        Ok(result.await?)
    };
    unless_raised(working).await.transpose()
}
