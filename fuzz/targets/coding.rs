// Covers: transport/coding.rs
#![no_main]

use ard_conformance::properties::full::CODING;

libfuzzer_sys::fuzz_target!(init: CODING.sow(), |input: &[u8]| (CODING.check)(input));
