//! One value of each odd kind, for the sweep. Each list begins with the likeliest to cause a crash.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::odd::opened;
use crate::generate::hostile::PUNCTUATION;
use crate::generate::tree::Tree;

const LIKELIEST: [char; 7] = ['\'', '"', '\0', '\u{1f600}', '\\', '%', '('];
/// Controls, letters whose other case has another length, other scripts, and marks that do not show.
const UNUSUAL: &str = "\n\t\u{1b}éİß潮\u{301}\u{202e}\u{ffff}";
/// Still fits a query string.
const LONG: usize = 5000;
const DEEP: usize = 200;

/// A value of each type, and what breaks a JSON reader.
pub fn types() -> Vec<Tree> {
    vec![
        Tree::Null,
        Tree::Array(Vec::new()),
        Tree::object([]),
        "a".into(),
        Tree::raw(1),
        Tree::Bool(true),
        Tree::Array(vec![Tree::Null]),
        Tree::object([("a", Tree::object([]))]),
        Tree::raw(format!("{}0{}", "[".repeat(DEEP), "]".repeat(DEEP))),
    ]
}

/// In place of an array of such items.
pub fn arrays(item: Tree) -> Vec<Tree> {
    let mixed = Tree::Array(vec![item.clone(), Tree::raw(1)]);
    let repeated = [2, 1200].map(|count| Tree::Array(vec![item.clone(); count]));
    [types(), vec![mixed], repeated.to_vec()].concat()
}

/// In place of a small positive number.
pub fn counts() -> Vec<Tree> {
    let numbers = "0 -1 2147483648 1.5 101 1000000 9223372036854775807 9223372036854775808 \
                   99999999999999999999 -9223372036854775809 1e999 0.5 2.0 1e2 100 \"5\" \"\" \"NaN\"";
    let numbers = Vec::from_iter(numbers.split(' ').map(Tree::raw));
    [numbers, types()].concat()
}

/// The mark follows a word that the registry knows, so that the request still finds something.
pub fn few_strings(word: &str) -> Vec<String> {
    let marked = LIKELIEST.map(|mark| format!("{word}{mark}"));
    [&marked[..], &[String::new(), "a".repeat(LONG)]].concat()
}

pub fn strings(word: &str) -> Vec<String> {
    let marks = PUNCTUATION.iter().copied().map(char::from);
    let marks = marks.chain(UNUSUAL.chars());
    let mut all = few_strings(word);
    all.extend([" ", "*", "?!", "\u{1f600}", "0", "zqxjvk"].map(str::to_owned));
    all.extend(marks.map(|mark| format!("{word}{mark}")));
    all.extend([
        format!("{word} AND"),
        format!("-{word}"),
        format!("{word} {word}"),
        word.to_uppercase(),
        "a ".repeat(LONG / 4),
        "a".repeat(LONG * 14),
    ]);
    all
}

pub fn few_texts(word: &str) -> Vec<Tree> {
    few_strings(word).into_iter().map(Tree::from).collect()
}

/// In place of any string.
pub fn texts(word: &str) -> Vec<Tree> {
    let all = Vec::from_iter(strings(word).into_iter().map(Tree::from));
    [few_texts(word), types(), unreadable(), all].concat()
}

/// A lone surrogate, and a byte that is not UTF-8.
fn unreadable() -> Vec<Tree> {
    vec![Tree::raw(r#""a\ud800""#), Tree::Raw(b"\"a\xff\"".to_vec())]
}

/// In place of a filter key or a facet's field.
pub fn paths() -> Vec<String> {
    let paths = "unknown . metadata. .type metadata..a metadata type.a tags.0 trustManifest \
                 trustManifest.attestations __proto__ constructor unbound:a : @context $a";
    let deep = format!("metadata{}", ".a".repeat(DEEP));
    paths.split(' ').map(str::to_owned).chain([deep]).collect()
}

/// Junk, the issued token damaged outside and inside, and tokens that decode to the wrong thing.
pub fn tokens(issued: &str) -> Vec<Tree> {
    let huge = "9".repeat(20);
    let half = &issued[..issued.floor_char_boundary(issued.len() / 2)];
    let mut tokens = Vec::from(["not a token", half, "-1", &huge, "===="].map(str::to_owned));
    let contents = ["junk", "null", "{}", "[]", "-1", &huge, r#"{"offset":-1}"#];
    tokens.extend(contents.map(|it| STANDARD.encode(it)));
    tokens.push(STANDARD.encode([0xff; 3]));
    let (inside, encode) = opened(issued);
    let last = inside.rfind(|c: char| c.is_ascii_digit());
    let (head, tail) = inside.split_at(last.map_or(0, |at| at + 1));
    let head = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let numbers = ["-1", "1000000", &huge, "1.5", "null"];
    tokens.extend(numbers.map(|number| encode(format!("{head}{number}{tail}"))));
    let tokens = Vec::from_iter(tokens.into_iter().map(Tree::from));
    [tokens, few_texts(issued), types(), unreadable()].concat()
}

pub fn dates() -> Vec<String> {
    let dates = "a||2026-02-30|2026-13-01|0000-01-01|99999-01-01|2026-01-01|2026-01-01T00:00:00|\
                 2026-01-01T00:00:00Z|2026-01-01T23:59:60-23:59";
    dates.split('|').map(str::to_owned).collect()
}

/// In place of a List filter.
pub fn expressions() -> Vec<String> {
    let broken = "type|type =|= 'a'|type = '|type = a|type = 1|type != 'a'|type > 'a'|unknown = 'a'|\
                  type = 'a' AND|type = 'a' OR type = 'b'|type = ','|()| ";
    let deep = format!("{}type = 'a'{}", "(".repeat(DEEP), ")".repeat(DEEP));
    broken.split('|').map(str::to_owned).chain([deep]).collect()
}

/// In place of List's `orderBy`.
pub fn orders() -> Vec<String> {
    let orders = "unknown|displayName DESC|updatedAt DESC|displayName sideways|-displayName|DESC|,| |\
                  displayName,|displayName, displayName|displayName;|tags|metadata|metadata.a";
    orders.split('|').map(str::to_owned).collect()
}
