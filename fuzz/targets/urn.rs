// Covers: rules/urn.rs
// Longest input: 512
#![no_main]

use ard_conformance::properties::light::URN;

libfuzzer_sys::fuzz_target!(init: URN.sow(), |input: &[u8]| (URN.check)(input));
