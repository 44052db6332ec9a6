// Covers: audit/baseline.rs
#![no_main]

use ard_conformance::properties::full::BASELINE;

libfuzzer_sys::fuzz_target!(init: BASELINE.sow(), |input: &[u8]| (BASELINE.check)(input));
