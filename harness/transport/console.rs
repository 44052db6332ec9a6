//! The two ways to write to the terminal, which is often the log of a CI job.

use std::io::{ErrorKind, Write as _};

use anyhow::{Context as _, Result};

use super::secrets;

/// Prints to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let text: String = text.split_inclusive('\n').map(without_commands).collect();
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print"),
        _ => Ok(()),
    }
}

/// Writes one line to standard error, without the user's secrets.
pub fn warn(message: &str) {
    let mut line = message.replace(char::is_control, " ");
    secrets::known().redactor().text(&mut line);
    // There is nowhere left to report that this failed.
    let _ = writeln!(std::io::stderr(), "{}", without_commands(&line));
}

/// CI runners obey a line that begins with `::`, and `##[error]` or `##vso[…]` anywhere in one.
///
/// One character is written as a JSON escape, so a request body in the line keeps its meaning.
fn without_commands(line: &str) -> String {
    let mut parts = line.split('#');
    let mut safe = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_name = part.trim_start_matches(|it: char| it.is_ascii_alphabetic());
        let is_command = safe.ends_with('#') && after_name.starts_with('[');
        safe.push_str(if is_command { r"\u0023" } else { "#" });
        safe.push_str(part);
    }
    let shown = || anstream::adapter::strip_str(line).to_string();
    if line.contains("::") && shown().trim_start().starts_with("::") {
        return safe.replacen(':', r"\u003a", 1);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_is_a_command_to_a_ci_runner() {
        for (line, shown) in [
            ("x ##[error]y", r"x #\u0023[error]y"),
            ("###vso[task.complete]", r"##\u0023vso[task.complete]"),
            (
                "\x1b[2m \x1b[0m::error::y",
                "\x1b[2m \x1b[0m\\u003a:error::y",
            ),
            ("## a [b] at [::1]#1", "## a [b] at [::1]#1"),
        ] {
            assert_eq!(without_commands(line), shown);
        }
    }
}
