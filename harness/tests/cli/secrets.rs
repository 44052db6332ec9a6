//! A secret reaches no output, whichever way it came in and however the target gives it back.

use std::fs;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::auditor::Auditor;
use crate::stub::{Stub, response};
use crate::support::{Reference, command, judge, run};

const PIECE: usize = 12;
const REPORTS: &str = "--json out/r.json --junit out/j.xml --html out/h.html --markdown out/m.md \
                       --sarif out/s.sarif --badge out/b.svg --write-baseline out/known.json -v";
const ALPHABETS: [&str; 5] = [
    "0123456789abcdef",
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    "abcdefghijkLMNOPQRSTUVWXYZ0123456789.~!*,^",
];
/// Each way in, as a command line whose words are separated by `|`. `{s}` is the secret, `{q}` the
/// same percent-encoded, and `{url}` and `{host}` the target. `echo.sh` prints what the target says.
const WAYS: &[&str] = &[
    "parser|--only|manifest/root|--exit-code|--|sh|echo.sh|{\"url\":\"{url}\",\"x\":\"{s}\"}",
    "parser|--only|urn/shape|--|sh|echo.sh|postgres://kim:ab/{s}@db.test/x",
    "parser|--only|urn/shape|--|sh|echo.sh|jdbc:sqlserver://db.test;x={s}",
    "manifest|{url}/ard.json|--document|https://h.test/did.json?t={q}=headers",
    "manifest|{url}/ard.json|-H|X-Api-Key:|{s}",
    "manifest|{url}/ard.json|-H|Authorization: Bearer {s}",
    "manifest|{url}/ard.json|--header-file|headers",
    "manifest|{url}/ard.json?{q}",
    "manifest|{url}/ard.json#{q}",
    "manifest|{host}/ard.json?x={q}",
    "manifest|{url}/ard.json|-H|Cookie: theme=dark; s={s}",
    "manifest|{url}/ard.json|-H|Authorization: Basic {login}",
    "publisher|http://{q}@{host}|--dns-server|127.0.0.1:9",
    "registry|{url}|--only|search/*|-H|X-Tenant: {s}",
    "registry|http://kim:{q}@{host}/?v=2&t={q}|--only|search/*",
    "registry|--config|config.toml|--only|search/*",
    "registry|{url}|-H|X-Api-Key:|{s}",
    "registry|{url}|--only|wrapper|--wrapper|sh echo.sh --token '{s}'",
    "registry|{url}|--only|wrapper|--wrapper|sh echo.sh \"$INHERITED\"",
    "registry|{url}|--only|search/*|--seed|sh echo.sh {s}",
    "fuzz|registry|{url}|--cases|20|--finds|out|-H|X-Api-Key: {s}",
    "parser|--only|manifest/root|--exit-code|--|sh|echo.sh|{s}|{}",
    "parser|--only|urn/shape|--|sh|echo.sh|https://kim:{q}@{host}",
    "client|--only|client/resolve/*|--|sh|echo.sh|--key={s}",
];

fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// The secret whole, in part and in the common encodings.
fn echoes(secret: &str, random: &mut fastrand::Rng) -> Vec<String> {
    let start = random.usize(..=secret.len() - PIECE);
    let part = &secret[start..random.usize(start + PIECE..=secret.len())];
    let each = |spell: fn(u8) -> String| secret.bytes().map(spell).collect();
    vec![
        secret.to_owned(),
        part.to_owned(),
        secret.to_uppercase(),
        secret.replace('/', r"\/"),
        percent_encoded(secret),
        percent_encoded(&percent_encoded(secret)),
        STANDARD.encode(secret),
        URL_SAFE_NO_PAD.encode(secret),
        each(|byte| format!("{byte:02x}")),
        each(|byte| format!("\\u{byte:04x}")),
    ]
}

/// Answers with the echoes wherever a report could quote them, at lengths that make it cut them.
fn echoing(echoes: &[String], random: &mut fastrand::Rng) -> Stub {
    let entry = |echo: &String| {
        let padded = format!(
            "{} {echo} {}",
            "x".repeat(random.usize(..130)),
            "y".repeat(200)
        );
        json!({"identifier": padded, "displayName": echo, "type": echo, "url": padded, "score": echo,
            "tags": [echo], "metadata": {echo: {}}, echo: 1})
    };
    let entries = Vec::from_iter(echoes.iter().map(entry));
    let all = echoes.join(" ");
    let body = json!({"entries": entries, "results": entries, "items": entries, "message": all});
    let headers = format!("x-auth-token: {all}\r\nlink: <{}>; rel=ard\r\n", echoes[4]);
    Stub::answering(move |seen| match seen.path() {
        path if path.contains("explore") => response(401, &headers, &all),
        path if path.contains("agents") => response(500, &headers, body.to_string()),
        _ => response(200, &headers, body.to_string()),
    })
}

fn outputs(folder: &Path) -> String {
    let files = fs::read_dir(folder).into_iter().flatten();
    let text = |file: std::io::Result<fs::DirEntry>| fs::read_to_string(file.unwrap().path());
    files.map(|file| text(file).unwrap()).collect()
}

fn assert_no_piece_leaks(seed: u64, way: &str) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let alphabet = random.choice(ALPHABETS).unwrap().as_bytes();
    let secret: String = (0..random.usize(16..64))
        .map(|_| char::from(*random.choice(alphabet).unwrap()))
        .collect();
    let echoes = echoes(&secret, random);
    let target = echoing(&echoes, random);
    let fill = |text: &str| {
        text.replace("{url}", &target.url)
            .replace("{host}", target.url.trim_start_matches("http://"))
            .replace("{login}", &STANDARD.encode(format!("kim:{secret}")))
            .replace("{q}", &percent_encoded(&secret))
            .replace("{s}", &secret)
    };
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("headers", "# CR ends these lines\rX-Api-Key: {s}\r"),
        (
            "config.toml",
            "[registry]\nurl = '{url}'\nheader = 'X-Key: {s}'",
        ),
        ("echo.sh", "echo \"$@\" >&2; cat echoes >&2; exit 2"),
        ("echoes", &echoes.join("\n")),
    ] {
        fs::write(folder.path().join(name), fill(text)).unwrap();
    }
    let mut words = Vec::from_iter(way.split('|').map(fill));
    let end = words
        .iter()
        .position(|it| it == "--")
        .unwrap_or(words.len());
    words.splice(end..end, REPORTS.split(' ').map(str::to_owned));
    let mut command = command(&Vec::from_iter(words.iter().map(String::as_str)));
    let ran = run(command.current_dir(&folder).env("INHERITED", &secret), b"");

    let all = outputs(&folder.path().join("out")) + &ran.stdout + &ran.stderr;
    let is_mistyped = way.contains("|{host}") || way.contains(":|");
    assert_eq!(ran.code == 2, is_mistyped, "{way}: {}", ran.stderr);
    assert!(is_mistyped || all.contains("[redacted]"), "{way}: no echo");
    let all = all.to_ascii_lowercase();
    for echo in &echoes {
        // Twelve characters of an escaped form may spell only two of the secret's.
        let width = PIECE * echo.len().div_ceil(secret.len());
        let (echo, width) = (echo.to_ascii_lowercase(), width.min(echo.len()));
        for start in 0..=echo.len() - width {
            let piece = &echo[start..start + width];
            let around = all
                .find(piece)
                .map(|at| &all[all.floor_char_boundary(at.saturating_sub(80))..at]);
            assert_eq!(around, None, "seed {seed}, {way}: {piece} of {secret}");
        }
    }
}

#[test]
fn no_twelve_characters_of_a_random_secret_reach_any_output() {
    let rounds = std::env::var("SECRET_ROUNDS").map_or(1, |it| it.parse().unwrap());
    for (way, seed) in WAYS.iter().cycle().take(rounds * WAYS.len()).zip(1..) {
        assert_no_piece_leaks(seed, way);
    }
}

#[test]
fn a_short_code_in_the_url_is_kept_out() {
    let target = Stub::answering(|_| response(200, "", r#"{"entries": []}"#));
    let ran = judge(&["manifest", &format!("{}/?v=2&code=4815162", target.url)]);
    assert_eq!(target.seen()[0].path(), "/?v=2&code=4815162");
    let shown = format!("{}/?v=2&code=[redacted]", target.url);
    assert_eq!(ran.record["target"], shown);
    assert!(!format!("{}{}", ran.record, ran.stdout).contains("4815162"));
}

#[test]
fn a_header_file_may_end_its_lines_in_any_way() {
    for end in ["\n", "\r\n", "\r"] {
        let target = Stub::answering(|_| response(200, "", r#"{"entries": []}"#));
        let file = crate::support::temp_file(["# ours", "X-A: 1", "", "X-B: 2"].join(end));
        let path = file.path().to_str().unwrap();
        judge(&["manifest", &target.url, "--header-file", path]);
        let seen = &target.seen()[0];
        assert_eq!(
            [seen.header("x-a"), seen.header("x-b")],
            [Some("1"), Some("2")]
        );
    }
}

#[test]
fn a_token_made_of_ordinary_words_leaves_the_evidence_whole() {
    let token = "internal-registry-4f9a";
    let (reference, auditor) = (Reference::start(&["--token", token]), Auditor::new());
    auditor.write("headers", format!("Authorization: Bearer {token}"));
    let flags = "--header-file headers --only search/* --sign key.pem --json r.json";
    auditor.expect(0, &format!("registry {} {flags}", reference.url));
    let record = auditor.json("r.json");
    assert!(!record["results"].to_string().contains("[redacted]"));
    assert!(!record.to_string().contains("registry-4f9a"));
    auditor.expect(0, "verify r.json --key public.pem");
}
