// Covers: discover/page.rs discover/html
#![no_main]

use ard_conformance::properties::full::HTML;

libfuzzer_sys::fuzz_target!(init: HTML.sow(), |input: &[u8]| (HTML.check)(input));
