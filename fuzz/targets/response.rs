#![no_main]

use ard_conformance::properties::RESPONSE;

libfuzzer_sys::fuzz_target!(init: RESPONSE.sow(), |input: &[u8]| RESPONSE.check(input));
