// Covers: rules/response/error.rs
#![no_main]

use ard_conformance::properties::light::REFUSAL;

libfuzzer_sys::fuzz_target!(init: REFUSAL.sow(), |input: &[u8]| (REFUSAL.check)(input));
