#![no_main]

use ard_conformance::properties::TRUST;

libfuzzer_sys::fuzz_target!(init: TRUST.sow(), |input: &[u8]| TRUST.check(input));
