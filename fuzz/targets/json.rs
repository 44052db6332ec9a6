// Covers: rules/json.rs rules/json
#![no_main]

use ard_conformance::properties::light::JSON;

libfuzzer_sys::fuzz_target!(init: JSON.sow(), |input: &[u8]| (JSON.check)(input));
