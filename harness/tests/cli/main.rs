//! Tests that go through the real binary and real sockets.

mod faults;
mod manifest;
mod network;
mod record;
mod report;
mod stub;
mod support;
mod usage;
mod verdicts;
