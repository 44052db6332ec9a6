// Covers: rules/manifest rules/entry.rs rules/entry
#![no_main]

use ard_conformance::properties::light::LAYOUT;

libfuzzer_sys::fuzz_target!(init: LAYOUT.sow(), |input: &[u8]| (LAYOUT.check)(input));
