// Covers: rules/response/list.rs rules/response/items.rs
#![no_main]

use ard_conformance::properties::light::LISTING;

libfuzzer_sys::fuzz_target!(init: LISTING.sow(), |input: &[u8]| (LISTING.check)(input));
