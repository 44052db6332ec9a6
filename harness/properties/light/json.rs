//! Our JSON reader agrees with serde_json, and with its own ways of reading less.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::rules::json::{self, JsonError, Size, Splitter};

pub fn raw(input: &[u8]) {
    let ours = json::parse(input);
    let text = str::from_utf8(json::without_bom(input));
    let scans = text.is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok());
    assert_eq!(matches!(ours, Err(JsonError::Malformed { .. })), !scans);
    assert_eq!(json::parse_file(input).ok().as_ref(), ours.as_ref().ok());
    assert!(!(scans && json::looks_like_html(input)));
    assert!(
        ours.as_ref()
            .err()
            .is_none_or(|it| !it.to_string().contains('\n'))
    );
    if let Ok(unambiguous) = json::parse_unambiguous(input) {
        assert_eq!(ours.as_ref(), Ok(&unambiguous));
    }
    // To serde_json, a key that begins so has a meaning of its own.
    if let (Ok(ours), Ok(theirs)) = (&ours, serde_json::from_slice::<Value>(input))
        && *ours != theirs
    {
        assert!(
            ours.to_string().contains("$serde_json::"),
            "{ours} {theirs}"
        );
    }
    if let Ok(document) = json::well_formed(input) {
        assert_eq!(Size::of(input).depth > json::MAX_DEPTH, ours.is_err());
        refilled(document);
        piecewise(document, ours.ok());
    }
}

/// A large value is skimmed, or read member by member. Both find what reading it whole does.
fn piecewise(document: &str, whole: Option<Value>) {
    let (mut due, mut skimmed) = (Vec::new(), Vec::new());
    let is_read = json::read(document, "", &mut due).is_ok();
    let stand_in = json::stand_in(document, "", usize::MAX, &mut skimmed);
    assert_eq!(stand_in.is_ok(), is_read);
    assert!(!is_read || skimmed == due, "{skimmed:?} {due:?}");
    let mut splitter = Splitter::new(document);
    assert_eq!(splitter.spanning(|it| _ = it.value()), Some(document));
    assert!(splitter.is_done() && json::fits(document, usize::MAX));
    if document.starts_with('{') {
        let mut splitter = Splitter::new(document);
        let read = json::read_members(splitter.members(), |_| true, "", usize::MAX, &mut due);
        assert_eq!(read.ok(), whole.map(|it| (it, false)));
    }
}

/// Reading a text over another's value leaves nothing of that, and hides no repeated key.
fn refilled(document: &str) {
    let elements = Vec::from_iter(Splitter::new(document).elements());
    assert!(
        Splitter::new(document)
            .unchecked_elements()
            .eq(elements.clone())
    );
    let members = Vec::from_iter(Splitter::new(document).members().map(|it| it.1));
    let mut value = Value::Null;
    for text in elements.into_iter().chain(members).chain([document; 2]) {
        if json::refill(&mut value, text) {
            let mut duplicates = Vec::new();
            assert_eq!(json::read(text, "", &mut duplicates).as_ref(), Ok(&value));
            assert_eq!(duplicates, [""; 0]);
        }
    }
}
