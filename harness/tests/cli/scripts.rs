//! Shell scripts that stand in for an adapter.

use crate::support::BINARY;

/// The handshake of a validator of identifiers.
pub const HELLO: &str = r#"read l; echo '{"protocol":1,"name":"sh","version":"1","role":"validator","operations":["urn"]}'"#;

/// A consumer that lists these operations, and gives every request a reply with these members.
pub fn canned(operations: &str, members: &str) -> String {
    format!(
        r#"read -r _
        echo '{{"protocol":1,"name":"canned","version":"1","role":"consumer","operations":[{operations}]}}'
        n=0; while read -r _; do n=$((n + 1)); echo '{{"seq":'$n',{members}}}'; done"#
    )
}

/// Our own adapter, with each line that it prints rewritten by a script of sed.
pub fn rewritten(flags: &str, edits: &str) -> String {
    format!(
        r#"'{BINARY}' adapter {flags} | while read -r line; do
            printf '%s\n' "$line" | sed '{edits}'
        done"#
    )
}
