//! The `curl` line that repeats a request.
//!
//! A target's text ends up in requests (page tokens do), and people paste these lines into a
//! shell. So a line is printable ASCII, and all that varies in it is quoted for POSIX `sh`.

use crate::record::{REDACTED, Request};

/// A longer body goes through a pipe, as systems limit the size of one argument.
const INLINE_BYTES: usize = 4096;

/// Sends the same method, address, headers and body. A redacted header is read from a variable:
/// `x-api-key` from `HEADER_X_API_KEY`.
pub fn line(request: &Request) -> String {
    // Without -g, curl expands brackets and braces in the address.
    let mut words = vec!["curl -sSig".to_owned()];
    match (request.method.as_str(), &request.body) {
        ("GET", None) | ("POST", Some(_)) => {}
        ("HEAD", None) => words.push("--head".into()),
        (method, _) => words.push(format!("-X {}", word(method))),
    }
    if !request.url.starts_with("http") {
        words.push("--url".into());
    }
    words.push(word(&request.url));

    let has = |name: &str| request.headers.iter().any(|(known, _)| known == name);
    // To curl, `-H @name` means a file to read. No real header starts that way.
    let headers = request.headers.iter();
    let headers = headers.filter(|(name, _)| !name.starts_with('@'));
    words.extend(headers.map(|(name, value)| format!("-H {}", header(name, value))));
    if has("accept-encoding") {
        words.push("--compressed".into());
    }

    if let Some(body) = &request.body {
        if !has("content-type") {
            // Otherwise curl calls the body a form.
            words.push("-H 'content-type:'".into());
        }
        if body.0.len() <= INLINE_BYTES && body.0.iter().all(printable) {
            let text = String::from_utf8_lossy(&body.0);
            words.push(format!("--data-raw {}", word(&text)));
        } else {
            words.insert(0, format!("{} |", printf(&body.0)));
            words.push("--data-binary @-".into());
        }
    }
    words.join(" ")
}

fn header(name: &str, value: &str) -> String {
    match value {
        // The prefix keeps a header named `user` or `path` from sending the shell's own variable.
        REDACTED => {
            let variable = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let name = word(&format!("{name}: "));
            format!("{name}\"${{HEADER_{}:?}}\"", variable.to_ascii_uppercase())
        }
        // With a colon, curl would leave the header out.
        "" => word(&format!("{name};")),
        _ => word(&format!("{name}: {value}")),
    }
}

fn word(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_uppercase()) {
        text.to_owned()
    } else if text.as_bytes().iter().all(printable) {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        format!("\"$({})\"", printf(text.as_bytes()))
    }
}

/// A command that writes exactly these bytes.
fn printf(bytes: &[u8]) -> String {
    let mut format = String::new();
    for (index, byte) in bytes.iter().enumerate() {
        let option = index == 0 && *byte == b'-';
        if printable(byte) && !option && !br"'\%!".contains(byte) {
            format.push(char::from(*byte));
        } else {
            format.push_str(&format!("\\{byte:03o}"));
        }
    }
    format!("printf '{format}'")
}

fn printable(byte: &u8) -> bool {
    (b' '..=b'~').contains(byte)
}
