//! All that differs between Unix and Windows: the shell, ending a child's children, signals, and
//! reading at an offset.
//!
//! Each side has the same items: `shell`, `Group`, `Signals` and `read_at`.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
