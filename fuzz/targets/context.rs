// Covers: rules/context
#![no_main]

use ard_conformance::properties::light::CONTEXT;

libfuzzer_sys::fuzz_target!(init: CONTEXT.sow(), |input: &[u8]| (CONTEXT.check)(input));
