//! Tests that go through the real binary and real sockets.
//!
//! On Windows they run in Git Bash, without the modules that rely on Unix processes, signals or links.

#![cfg_attr(windows, allow(dead_code))]

mod access;
#[cfg(unix)]
mod added;
mod artifacts;
mod audit;
mod auditor;
#[cfg(unix)]
mod baseline;
mod causes;
mod certify;
#[cfg(unix)]
mod client;
#[cfg(unix)]
mod completions;
mod config;
mod coverage;
mod diff;
mod docs;
mod earned;
mod expect;
mod export;
mod faults;
mod features;
mod federation;
#[cfg(unix)]
mod files;
mod folder;
mod formats;
mod fuzz_limits;
#[cfg(unix)]
mod fuzz_parser;
#[cfg(unix)]
mod fuzz_registry;
mod fuzz_sweep;
mod gate;
mod gateway;
mod golden;
#[cfg(unix)]
mod header_command;
mod init;
mod layers;
#[cfg(unix)]
mod limits;
mod manifest;
#[cfg(unix)]
mod misbehaving;
mod mutants;
#[cfg(unix)]
mod network;
mod ordinary;
mod own;
#[cfg(unix)]
mod parser;
#[cfg(unix)]
mod production;
mod proposals;
mod proxy;
mod publisher;
mod publisher_flags;
mod readers;
mod record;
mod replay;
mod report;
mod retrieve;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod secrets;
#[cfg(unix)]
mod seeding;
#[cfg(unix)]
mod signals;
mod spec;
mod spec_change;
mod spec_sources;
mod statement;
mod stub;
mod support;
mod tls;
mod traffic;
mod trust;
#[cfg(unix)]
mod unusual;
mod usage;
mod verdicts;
#[cfg(unix)]
mod wait;
#[cfg(unix)]
mod wrapper;
