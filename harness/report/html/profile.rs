//! What a run of each profile shows and does not show, for a reader who has never used the suite.

use crate::record::Profile;

/// What it shows, then what it does not.
pub fn explain(profile: Profile) -> (&'static str, &'static str) {
    match profile {
        Profile::BlackBox => (
            "We queried the registry from outside, without knowing what it holds, and checked that its answers are well formed and agree with what was asked.",
            "that it finds everything that it holds, takes in new entries or works with other registries.",
        ),
        Profile::Seeded => (
            "The registry held entries that we knew beforehand. We checked its answers, and that searches and filters bring those entries back.",
            "that it works with other registries, or how well it ranks its results.",
        ),
        Profile::Federated => (
            "We checked the registry's answers, ran a second registry beside it, and looked at how it passes searches on and merges the results.",
            "that it works with every other registry, or that it finds all that it holds unless the run also used known entries.",
        ),
        Profile::Manifest => (
            "We read the given files, which list a publisher's agents and tools, and checked how each entry is written.",
            "that a site serves these files, or that the agents and tools in them work.",
        ),
        Profile::Publisher => (
            "We visited the site as a client would, and checked that its list of agents and tools can be found and is well written.",
            "that those agents and tools work, or that any registry lists them.",
        ),
        Profile::Parser => (
            "We gave the library valid and invalid inputs with known answers, and checked which it accepts.",
            "how a product that uses the library behaves, or anything about operations that it does not offer.",
        ),
        Profile::Client => (
            "We pointed the client at sites and registries of our own, and checked what it asked for and what it found.",
            "how it uses the agents and tools that it finds, or anything about operations that it does not offer.",
        ),
        Profile::Demo => (
            "The suite ran its cases against its own reference implementation.",
            "anything about anybody's product.",
        ),
        Profile::FuzzRegistry => (
            "We sent the registry generated and malformed requests, and looked for crashes and wrong answers.",
            "that the registry conforms: a search for faults is no test of each requirement.",
        ),
        Profile::FuzzParser => (
            "We gave the library generated and malformed inputs, and looked for crashes and wrong answers.",
            "that the library conforms: a search for faults is no test of each requirement.",
        ),
        Profile::Spec => (
            "We checked a copy of the ARD specification: whether its schemas and examples agree with each other and with our test inputs.",
            "anything about a product, or that the specification's prose is right.",
        ),
    }
}
