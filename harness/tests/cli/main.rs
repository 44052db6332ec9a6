//! Tests that go through the real binary and real sockets.

mod baseline;
mod client;
mod config;
mod faults;
mod federation;
mod fuzz_limits;
mod fuzz_parser;
mod fuzz_registry;
mod golden;
mod manifest;
mod misbehaving;
mod network;
mod parser;
mod publisher;
mod publisher_flags;
mod record;
mod report;
mod seeding;
mod stub;
mod support;
mod trust;
mod usage;
mod verdicts;
mod wait;
mod wrapper;
