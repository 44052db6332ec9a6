#![no_main]

use ard_conformance::properties::DISCOVERY;

libfuzzer_sys::fuzz_target!(init: DISCOVERY.sow(), |input: &[u8]| DISCOVERY.check(input));
