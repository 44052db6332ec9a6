//! The media types that ARD lists, and the grammar of any: names by RFC 6838 §4.2, and parameters
//! by RFC 9110 §5.6.6.

pub const CATALOG_TYPE: &str = "application/ai-catalog+json";
pub const A2A_CARD: &str = "application/a2a-agent-card+json";
pub const MCP_CARD: &str = "application/mcp-server-card+json";
pub const SKILL_FILE: &str = "application/agent-skills+md";
pub const LISTED: [&str; 13] = [
    MCP_CARD,
    A2A_CARD,
    CATALOG_TYPE,
    SKILL_FILE,
    "application/agent-card+json",
    "application/agent-plugins+gzip",
    "application/agent-plugins+zip",
    "application/agent-skills+gzip",
    "application/agent-skills+json",
    "application/agent-skills+zip",
    "application/ai-registry",
    "application/ai-registry+json",
    "text/markdown",
];
pub const OLD_MCP_TYPE: &str = "application/mcp-server+json";
const OTHER_SKILL_TYPES: [&str; 2] = ["application/ai-skill", "application/ai-skill+md"];
const MAX_NAME: usize = 127;
const SPACE: [char; 2] = [' ', '\t'];

/// Whether a media type is `wanted`, whatever its case and parameters.
pub fn is_type(media_type: &str, wanted: &str) -> bool {
    let split = media_type.split_at_checked(wanted.len());
    split.is_some_and(|(head, rest)| {
        matches!(rest.trim_ascii_start().as_bytes(), [] | [b';', ..])
            && head.eq_ignore_ascii_case(wanted)
    })
}

/// Whether ARD itself has used it for a listed type.
pub fn is_other_name(media_type: &str) -> bool {
    let mut names = OTHER_SKILL_TYPES.iter().chain([&OLD_MCP_TYPE]);
    names.any(|name| is_type(media_type, name))
}

pub fn is_valid(text: &str) -> bool {
    let subtype = after_name(text).and_then(|rest| rest.strip_prefix('/'));
    let mut rest = subtype.and_then(after_name);
    while let Some(more) = rest.filter(|rest| !rest.is_empty()) {
        rest = after_parameter(more);
    }
    rest.is_some()
}

fn after_name(text: &str) -> Option<&str> {
    let rest =
        text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "!#$&-^_.+".contains(c));
    let begins_well = text.starts_with(|c: char| c.is_ascii_alphanumeric());
    (begins_well && text.len() - rest.len() <= MAX_NAME).then_some(rest)
}

/// A semicolon needs no parameter after it.
fn after_parameter(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(SPACE).strip_prefix(';')?;
    let text = text.trim_start_matches(SPACE);
    let Some(rest) = after_token(text) else {
        return Some(text);
    };
    let value = rest.strip_prefix('=')?;
    after_token(value).or_else(|| after_quoted(value))
}

fn after_token(text: &str) -> Option<&str> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    Some(text.trim_start_matches(is_part)).filter(|rest| rest.len() < text.len())
}

fn after_quoted(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('"')?.chars();
    loop {
        let quoted = match rest.next()? {
            '"' => return Some(rest.as_str()),
            '\\' => rest.next()?,
            other => other,
        };
        if quoted.is_ascii_control() && quoted != '\t' {
            return None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_valid;

    #[test]
    fn it_follows_the_grammar() {
        let named = |length| format!("a/{}", "b".repeat(length));
        #[rustfmt::skip]
        let valid = [
            "audio/amr-wb+", "a/b+c+d", "3d/1", "a/b;c=d~e", "a/b \t; c*=%'`|", "a/b;", "a/b; ;c=d",
            r#"a/b;c="""#, r#"a/b;c="\";é";d=e"#, &named(127),
        ];
        #[rustfmt::skip]
        let invalid = [
            "a", "a/", "/b", "*/*", "a/*", "a/+b", "a/b~", " a/b", "a/b ", "a /b", "a/b;c", "a/b;c=",
            "a/b;=d", "a/b;c =d", "a/b;c= d", "a/b;c=d e", "a/b;c=d/e", r#"a/b;c="d"e"#,
            r#"a/b;c="d\""#, "a/b;c=\"\n\"", &named(128),
        ];
        assert_eq!(valid.iter().find(|text| !is_valid(text)), None);
        assert_eq!(invalid.iter().find(|text| is_valid(text)), None);
    }
}
