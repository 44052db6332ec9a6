//! Candidates for a smaller input: the same tree with a part cut out.

use std::ops::Range;

use super::Trees;
use crate::generate::tree::Tree;

/// A sequence is cut in at most this many pieces, which bounds the tries on a long one.
const MOST_PIECES: usize = 32;

/// Trees that are written shorter than this one, the largest cut first.
pub fn smaller(tree: &Tree) -> Trees<'_> {
    match tree {
        Tree::Null | Tree::Bool(_) => Box::new(std::iter::empty()),
        Tree::Text(text) => Box::new(shorter(text).map(Tree::Text)),
        Tree::Raw(bytes) => Box::new(smaller_token(bytes).into_iter()),
        Tree::Array(items) => {
            let within = items.iter().enumerate().flat_map(move |(index, item)| {
                smaller(item).map(move |item| replaced(items, index, item))
            });
            Box::new(cuts(items.clone()).chain(within).map(Tree::Array))
        }
        Tree::Object(members) => {
            let each = || members.iter().enumerate();
            let values = each().flat_map(move |(index, (key, value))| {
                smaller(value).map(move |value| replaced(members, index, (key.clone(), value)))
            });
            // A name made of letters is most likely one that the target knows: any cut would lose it.
            let odd = each().filter(|(_, (key, _))| !is_name(key));
            let keys = odd.flat_map(move |(index, (key, value))| {
                shorter(key).map(move |key| replaced(members, index, (key, value.clone())))
            });
            let fewer = cuts(members.clone());
            Box::new(fewer.chain(values).chain(keys).map(Tree::Object))
        }
    }
}

fn is_name(key: &str) -> bool {
    let letters = key.strip_prefix('@').unwrap_or(key);
    letters.len() <= MOST_PIECES && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn shorter(text: &str) -> impl Iterator<Item = String> + use<> {
    cuts(text.chars().collect()).map(String::from_iter)
}

/// A token stays what it was: a number, a quoted string, or balanced nesting.
fn smaller_token(bytes: &[u8]) -> Vec<Tree> {
    let tokens: Vec<Vec<u8>> = match bytes {
        [b'[' | b'{', ..] => shallower(bytes),
        _ => cuts(bytes.to_vec()).collect(),
    };
    let is_json = |token: &[u8]| {
        serde_json::from_str::<serde::de::IgnoredAny>(&String::from_utf8_lossy(token)).is_ok()
    };
    let plain = (bytes.len() > 1).then(|| Tree::raw(1));
    let tokens = tokens.into_iter().filter(|token| is_json(token));
    plain.into_iter().chain(tokens.map(Tree::Raw)).collect()
}

/// Takes off half the levels, a quarter, and so on.
fn shallower(bytes: &[u8]) -> Vec<Vec<u8>> {
    let opens = |(_, byte): &(usize, &u8)| matches!(byte, b'[' | b'{');
    let starts: Vec<usize> = (bytes.iter().enumerate().filter(opens))
        .map(|(at, _)| at)
        .collect();
    let levels = (1..=MOST_PIECES.ilog2()).map(|step| starts.len() >> step);
    let peel = |levels: usize| bytes.get(*starts.get(levels)?..bytes.len() - levels);
    let peeled = levels.filter(|levels| *levels > 0).filter_map(peel);
    peeled.map(<[u8]>::to_vec).collect()
}

/// The sequence without all of it, without each half, each quarter, and so on.
fn cuts<T: Clone>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> {
    let length = items.len();
    let mut sizes: Vec<usize> = (0..=MOST_PIECES.ilog2())
        .map(|step| length.div_ceil(1 << step).max(1))
        .collect();
    sizes.dedup();
    let pieces = move |size: usize| {
        let starts = (0..length).step_by(size);
        starts.map(move |start| start..length.min(start + size))
    };
    let without = move |piece: Range<usize>| [&items[..piece.start], &items[piece.end..]].concat();
    sizes.into_iter().flat_map(pieces).map(without)
}

fn replaced<T: Clone>(items: &[T], index: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[index] = item;
    items
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;
    use serde_json::json;

    use super::*;
    use crate::fuzzing::shrink::{Pass, Tried, shrink};

    fn least(tree: Tree, shows: impl Fn(&str) -> bool) -> String {
        let text = |tree: &Tree| String::from_utf8(tree.bytes()).unwrap();
        let mut least = text(&tree);
        let attempt = async |tree| {
            let next = text(&tree);
            assert!(next.len() < least.len());
            let kept = shows(&next).then_some(tree);
            if kept.is_some() {
                least = next;
            }
            Ok::<_, ()>(Tried { cost: 1, kept })
        };
        let passes = [Pass::Resuming(smaller)];
        let shrunk = shrink(tree, &passes, usize::MAX, attempt).now_or_never();
        assert_eq!(shrunk, Some(Ok(())));
        least
    }

    #[test]
    fn only_what_shows_the_fault_is_left() {
        let long = format!("{}%{}", "a".repeat(900), "b".repeat(77));
        let tree = json!({"query": {"text": long, "filter": {"tags": [1, 2]}}, "pageSize": 5});
        let shrunk = least(tree.into(), |text| text.contains('%'));
        assert_eq!(shrunk, r#"{"query":{"text":"%"}}"#);
    }

    #[test]
    fn a_token_stays_json() {
        let deep = Tree::raw(format!("{}0{}", r#"{"a":"#.repeat(64), "}".repeat(64)));
        let shrunk = least(deep, |text| text.matches('{').count() >= 2);
        assert_eq!(shrunk, r#"{"a":{"a":0}}"#);
        let surrogate = least(Tree::raw(r#""tool\ud800""#), |text| text.contains("ud800"));
        assert!([r#""\ud800""#, r#""ud800""#].contains(&surrogate.as_str()));
        assert_eq!(
            least(Tree::raw("-71e5"), |text| text.contains('e')).len(),
            3
        );
    }
}
