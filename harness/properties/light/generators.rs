//! Generated documents: the verdict is the one intended, and the other targets' properties hold.

use arbitrary::Unstructured;

use super::{context, manifest, response, urn};

pub fn check(input: &[u8]) {
    let [_, choice, entropy @ ..] = input else {
        return;
    };
    let all = [
        urn::generated,
        manifest::generated,
        context::generated,
        response::generated,
    ];
    // An error only says that the bytes ran out.
    let _ = all[usize::from(*choice) % all.len()](&mut Unstructured::new(entropy));
}
