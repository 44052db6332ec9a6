//! All that differs between Unix and Windows: the shell, ending a child's children, and signals.
//!
//! Each side has the same items: `shell`, `Group` and `Signals`.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
