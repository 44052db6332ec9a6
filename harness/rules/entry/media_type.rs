//! The grammar of a media type: names by RFC 6838 §4.2, and parameters by RFC 9110 §5.6.6.

const MAX_NAME: usize = 127;
const SPACE: [char; 2] = [' ', '\t'];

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
