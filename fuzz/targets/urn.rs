// Covers: rules/urn.rs
#![no_main]

use ard_conformance::properties::light::URN;

libfuzzer_sys::fuzz_target!(init: URN.sow(), |input: &[u8]| (URN.check)(input));
