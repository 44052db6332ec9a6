// Covers: role/spec_checkout/source/api.rs role/spec_checkout/source/outline.rs
#![no_main]

use ard_conformance::properties::full::OPENAPI;

libfuzzer_sys::fuzz_target!(init: OPENAPI.sow(), |input: &[u8]| (OPENAPI.check)(input));
