// Covers: rules/trust/signature/algorithm.rs rules/trust/signature/binding.rs rules/trust/signature/chain.rs rules/trust/signature/check.rs rules/trust/signature/compact.rs rules/trust/signature/did.rs rules/trust/signature/identity.rs rules/trust/signature/jws.rs rules/trust/signature/key.rs rules/trust/signature/material.rs rules/trust/signature/multikey.rs rules/trust/signature/scheme.rs rules/trust/signature/signed_object.rs rules/trust/signature/signer.rs rules/trust/signature/spiffe.rs
#![no_main]

use ard_conformance::properties::full::TRUST;

libfuzzer_sys::fuzz_target!(init: TRUST.sow(), |input: &[u8]| (TRUST.check)(input));
