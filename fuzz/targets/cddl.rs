// Covers: role/spec_checkout/source/cddl.rs role/spec_checkout/source/translation.rs
#![no_main]

use ard_conformance::properties::full::CDDL;

libfuzzer_sys::fuzz_target!(init: CDDL.sow(), |input: &[u8]| (CDDL.check)(input));
