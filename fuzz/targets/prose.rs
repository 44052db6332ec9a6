// Covers: role/spec_checkout/source/prose.rs role/spec_checkout/source/tables.rs role/spec_checkout/source/block.rs
#![no_main]

use ard_conformance::properties::full::PROSE;

libfuzzer_sys::fuzz_target!(init: PROSE.sow(), |input: &[u8]| (PROSE.check)(input));
