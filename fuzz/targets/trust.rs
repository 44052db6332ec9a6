// Covers: rules/trust/signature
#![no_main]

use ard_conformance::properties::full::TRUST;

libfuzzer_sys::fuzz_target!(init: TRUST.sow(), |input: &[u8]| (TRUST.check)(input));
