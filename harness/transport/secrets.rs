//! Which of the user's texts are secret. A process has one set, so that every output can ask it.

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::catalogue::data;
use crate::record::{PIECE, REDACTED, Redactor, is_word};

/// A name stands for a credential when one of its words ends in one of these…
const CREDENTIAL_ENDINGS: [&str; 11] = [
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "signature",
    "token",
];
/// …or is one of these.
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "bearer", "code", "jwt", "otp", "pass", "pat", "pin", "pw", "pwd", "session", "sid",
    "sig",
];
/// A name with one of these words says who is asking. Such a value is in honest answers too.
const IDENTITY_WORDS: &[&str] = &[
    "account",
    "catalog",
    "domain",
    "org",
    "organization",
    "project",
    "publisher",
    "team",
    "tenant",
    "user",
    "workspace",
];
/// The name of a value that is a credential because of where it stands.
const CREDENTIAL: &str = "secret";
/// A shorter value is no secret, unless its name says so.
const SHORTEST: usize = 6;
const RECORD_SCHEMA: &str = include_str!("../../reports/record.schema.json");

static SECRETS: LazyLock<Mutex<Secrets>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct Secrets {
    hidden: Redactor,
    /// What the user gave in the open, such as the target's host.
    public: Vec<String>,
    any: bool,
}

/// The secrets of this process.
pub fn known() -> MutexGuard<'static, Secrets> {
    super::lock(&SECRETS)
}

impl Secrets {
    pub fn redactor(&self) -> Redactor {
        let mut redactor = self.hidden.clone();
        if self.any {
            // A word that the suite itself uses is in every record, whatever the user's secret is.
            for file in data::all() {
                redactor.spare(file.bytes);
            }
            for text in &self.public {
                redactor.spare(text.as_bytes());
            }
            redactor.spare(RECORD_SCHEMA.as_bytes());
        }
        redactor
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
        if name == "cookie" {
            let cookies = value
                .split(';')
                .map(|it| it.split_once('=').unwrap_or(("", it)));
            return cookies.for_each(|(name, value)| self.add(name.trim(), value.trim()));
        }
        let (scheme, token) = value.split_once(' ').unwrap_or_default();
        let is_scheme = name.ends_with("authorization") || scheme.eq_ignore_ascii_case("bearer");
        if token.is_empty() || !is_scheme {
            return self.add(&name, value);
        }
        self.add(CREDENTIAL, token.trim());
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(login) = STANDARD.decode(token.trim())
        {
            self.add_login(&String::from_utf8_lossy(&login));
        }
    }

    /// Notes a header that a command printed, which is secret whatever its name.
    pub fn add_printed_header(&mut self, name: &str, value: &str) {
        self.add_header(name, value);
        if value.len() >= SHORTEST && !name.ends_with("authorization") {
            self.add(CREDENTIAL, value);
        }
    }

    /// Notes the rest of what such a command printed. We never show it, but a target might.
    pub fn add_output(&mut self, text: &str) {
        for word in text.split(|it: char| it.is_whitespace() || "'\",:;=".contains(it)) {
            self.add("", word);
        }
    }

    /// Notes the login, query and fragment of a URL as it was typed, with or without its scheme.
    pub fn add_url(&mut self, url: &str) {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
        let (url, query) = url.split_once('?').unwrap_or((url, ""));
        let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
        let authority = rest.split('/').next().unwrap_or_default();
        let (login, _) = authority.rsplit_once('@').unwrap_or_default();
        self.add_login(&decoded(login));
        let address = rest[login.len()..].trim_start_matches('@');
        self.public.push(format!("{scheme}{address}"));
        for (mark, part) in [("?", query), ("#", fragment)] {
            for (index, pair) in part.split('&').enumerate() {
                let (name, value) = match pair.split_once('=') {
                    // Base64 may end in `=`, which does not make it a name.
                    Some((name, value)) if value.contains(|it| it != '=') => (name, value),
                    _ => ("", pair),
                };
                self.add(name, &decoded(value));
                if is_credential(name) || value.len() >= SHORTEST {
                    let separator = if index == 0 { mark } else { "&" };
                    let before = &pair[..pair.len() - value.len()];
                    (self.hidden).hide_after(&format!("{separator}{before}"), value);
                    self.any = true;
                }
            }
        }
    }

    /// Notes the arguments of a program that we run, and the credentials that it inherits.
    pub fn add_command<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        let mut name = "";
        for (index, word) in words.into_iter().enumerate() {
            match word.split_once('=') {
                _ if (index == 0 || name == "-c") && word.contains(' ') => {
                    self.add_shell_line(word)
                }
                Some((name, value)) if is_name(name) && value.contains(|it| it != '=') => {
                    self.add_argument(name, value);
                }
                _ if index == 0 || names_next(word) => self.public.push(word.to_owned()),
                _ => self.add_argument(name, word),
            }
            name = if names_next(word) { word } else { "" };
        }
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            for line in value.lines() {
                let has_header = line
                    .split_once(": ")
                    .is_some_and(|it| is_name(it.0) && is_credential(it.0));
                let has_login = line.contains("://") && line.contains('@');
                if is_credential(&name) || has_header || has_login {
                    self.add_argument("", line);
                }
            }
        }
    }

    /// Notes what a message about this command line could give away. A word that it repeats may be
    /// a URL, a key, a whole command or the rest of a header that was taken for something else.
    pub fn add_mistyped(&mut self, line: &[String]) {
        for (before, word) in line.iter().zip(line.iter().skip(1)) {
            if word.contains(['@', '?', '#']) {
                self.add_url(word);
            }
            if word.contains([' ', '\n']) {
                self.add_shell_line(word);
            } else if before.ends_with(':')
                || before == "Bearer"
                || word.contains(':') && word.contains('@')
            {
                self.add_argument("", word);
            }
        }
    }

    /// Notes the arguments in a line that `sh` runs, and the variables that it names.
    pub fn add_shell_line(&mut self, line: &str) {
        let words = line.split(|it: char| it.is_whitespace() || "'\";|()<>".contains(it));
        self.add_command(words.filter(|word| !word.is_empty()));
        for after in line.split('$').skip(1) {
            let mut names = after.trim_start_matches('{').split(|it| !in_name(it));
            if let Some(Ok(value)) = names.next().map(std::env::var) {
                self.add_argument("", &value);
            }
        }
    }

    fn add_argument(&mut self, name: &str, value: &str) {
        if is_plain_url(value) {
            self.add_url(value);
        } else if Path::new(value).exists() {
            self.public.push(value.to_owned());
        } else if let Some((name, value)) = value.split_once(": ").filter(|it| is_name(it.0)) {
            self.add_header(name, value);
        } else {
            self.add(name, value);
            // A connection string, or JSON. Its password may be too short to count as a piece.
            for part in value.split([';', ',', '&']) {
                let (name, value) = part.split_once(['=', ':']).unwrap_or_default();
                if is_credential(name) {
                    self.add(name, value.trim_matches([' ', '"', '}']));
                }
            }
        }
    }

    /// Takes `user:password`. Some services take a token as the user's name.
    fn add_login(&mut self, login: &str) {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if password.is_empty() {
            return self.add(CREDENTIAL, user);
        }
        self.add("user", user);
        self.add(CREDENTIAL, password);
    }

    /// A short value under an ordinary name, such as `production`, would match honest text.
    fn add(&mut self, name: &str, value: &str) {
        let has = |kind: fn(&u8) -> bool| value.as_bytes().iter().skip(1).any(kind);
        let is_mixed = has(u8::is_ascii_alphabetic) && has(u8::is_ascii_digit)
            || has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
        let looks_secret = value.len() >= PIECE || value.len() >= SHORTEST && is_mixed;
        let is_identity = words(name).any(|word| IDENTITY_WORDS.contains(&&*word))
            && value.split(['-', '_', '.']).all(is_word);
        if !value.is_empty() && (is_credential(name) || looks_secret && !is_identity) {
            self.hidden.hide(value);
            self.any = true;
        }
    }
}

/// An address that a redirect led to, with the credentials in it taken out.
pub fn shown(url: &Url) -> String {
    let mut shown = url.clone();
    let _ = (shown.set_username(""), shown.set_password(None));
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let pairs = pairs.map(|pair| match pair.split_once('=') {
        Some((name, _)) if is_credential(name) => format!("{name}={REDACTED}"),
        _ => pair.to_owned(),
    });
    shown.set_query(url.query().and(Some(&Vec::from_iter(pairs).join("&"))));
    shown.into()
}

fn is_credential(name: &str) -> bool {
    let ends_so = |word: &str| CREDENTIAL_ENDINGS.iter().any(|it| word.ends_with(it));
    words(name).any(|word| CREDENTIAL_WORDS.contains(&&*word) || ends_so(&word))
}

fn words(name: &str) -> impl Iterator<Item = String> {
    (name.split(|it: char| !it.is_ascii_alphabetic())).map(str::to_ascii_lowercase)
}

/// Whether a word is one URL and no more, so that nothing but its login and query can be secret.
fn is_plain_url(word: &str) -> bool {
    Url::parse(word).is_ok_and(|url| {
        let rest = [url.host_str(), Some(url.path()), url.fragment()];
        url.has_host()
            && word.contains("://")
            && !(rest.into_iter().flatten()).any(|it| it.contains(['@', ';', ',', '=']))
    })
}

/// Whether a word says what the next one is: a flag, a header's name or its scheme.
fn names_next(word: &str) -> bool {
    // A token may begin with a hyphen too, but is not made of short words.
    let is_flag = word.starts_with('-') && word.trim_start_matches('-').split('-').all(is_word);
    is_flag || word == "Bearer" || word.strip_suffix(':').is_some_and(is_credential)
}

/// Whether a text is the name of a flag, a header or a variable, which has no long random part.
fn is_name(text: &str) -> bool {
    let is_short = |part: &str| part.len() < PIECE || part.eq_ignore_ascii_case("authorization");
    text.chars().all(|it| in_name(it) || it == '-') && text.split(['-', '_']).all(is_short)
}

fn in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(learn: impl FnOnce(&mut Secrets), text: &str) -> String {
        let (mut secrets, mut text) = (Secrets::default(), text.to_owned());
        learn(&mut secrets);
        secrets.redactor().text(&mut text);
        text
    }

    #[test]
    fn a_url_keeps_its_address_and_its_plain_parameters() {
        for (url, shown) in [
            ("http://h.test/?Zq81kfLw", "http://h.test/?[redacted]"),
            ("http://h.test/#Zq81kfLw", "http://h.test/#[redacted]"),
            ("h.test/?v=2&code=1234567", "h.test/?v=2&code=[redacted]"),
            ("kim:Zq81k@h.test/a?t=eu", "kim:[redacted]@h.test/a?t=eu"),
            ("h.test/?k=qwhzkpv", "h.test/?k=[redacted]"),
        ] {
            assert_eq!(redacted(|it| it.add_url(url), url), shown);
        }
    }

    #[test]
    fn a_tenant_is_no_secret_unless_it_is_random() {
        let learn = |it: &mut Secrets| {
            it.add_header("X-Tenant", "acme-logistics");
            it.add_url("https://acme-shipping:Zq81k@h.test/?org=Xw7pk2Lq9");
        };
        let got = redacted(learn, "acme-logistics acme-shipping Xw7pk2Lq9");
        assert_eq!(got, "acme-logistics acme-shipping [redacted]");
    }

    #[test]
    fn a_presigned_address_loses_its_signature() {
        let url = "https://h.test/a?X-Amz-Date=1&X-Amz-Signature=ab12"
            .parse()
            .unwrap();
        assert_eq!(
            shown(&url),
            "https://h.test/a?X-Amz-Date=1&X-Amz-Signature=[redacted]"
        );
    }

    #[test]
    fn a_basic_login_is_found_decoded() {
        let learn = |it: &mut Secrets| it.add_header("Authorization", "Basic a2ltOlpxODFr");
        let got = redacted(learn, "Basic a2ltOlpxODFr is kim:Zq81k");
        assert_eq!(got, "Basic [redacted] is kim:[redacted]");
    }

    #[test]
    fn a_command_keeps_its_flags_files_addresses_and_our_own_words() {
        let line = "python3 Cargo.toml representativeQueries --base-url http://127.0.0.1:8000/mcp";
        let line = format!("{line} --token qwhzk Zq81kfLw https://kim:Xw7-pk@h.test");
        let got = redacted(|it| it.add_shell_line(&line), &line);
        assert!(
            got.starts_with(&line[..line.find("qwhzk").unwrap()]),
            "{got}"
        );
        assert!(got.ends_with("--token [redacted] [redacted] https://kim:[redacted]@h.test"));
    }
}
