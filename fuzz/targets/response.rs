// Covers: rules/response/search.rs rules/response/items.rs
#![no_main]

use ard_conformance::properties::light::RESPONSE;

libfuzzer_sys::fuzz_target!(init: RESPONSE.sow(), |input: &[u8]| (RESPONSE.check)(input));
