// Covers: rules/filter.rs
#![no_main]

use ard_conformance::properties::full::FILTER;

libfuzzer_sys::fuzz_target!(init: FILTER.sow(), |input: &[u8]| (FILTER.check)(input));
