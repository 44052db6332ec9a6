// Covers: rules/response/explore.rs
#![no_main]

use ard_conformance::properties::light::FACETS;

libfuzzer_sys::fuzz_target!(init: FACETS.sow(), |input: &[u8]| (FACETS.check)(input));
