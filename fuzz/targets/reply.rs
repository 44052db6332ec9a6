// Covers: transport/adapter/protocol.rs
#![no_main]

use ard_conformance::properties::full::REPLY;

libfuzzer_sys::fuzz_target!(init: REPLY.sow(), |input: &[u8]| (REPLY.check)(input));
