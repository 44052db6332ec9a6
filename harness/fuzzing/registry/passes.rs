//! The order in which a request is shrunk: fewer parts, plainer values, and only then shorter ones.
//!
//! A value that can be swapped for a plain one is no part of the cause, and is not cut up. Cutting
//! it could turn it into the cause of another bug, such as blank text.

use super::shape::{ANY_KEY, ANY_TEXT, LONG_TEXT};
use crate::fuzzing::shrink::{Pass, smaller};
use crate::generate::tree::Tree;

/// Past this many, the parts of an array or an object are taken out in groups.
const ONE_BY_ONE: usize = 8;

/// For a find that depends on what the values mean.
pub const PARTS_ONLY: &[Pass] = &[PARTS];
/// For one of the [`variants`], whose value would change its class if it were cut.
pub const WITHOUT_CUTS: &[Pass] = &[PARTS, VALUES, PARTS];
pub const ALL: &[Pass] = &[PARTS, VALUES, BYTES, VALUES, PARTS];

const PARTS: Pass = Pass::Restarting(|tree| Box::new(anywhere(tree, "", &fewer).into_iter()));
const VALUES: Pass = Pass::Restarting(|tree| {
    let plainer = anywhere(tree, "", &plainer);
    Box::new(
        retyped(tree)
            .into_iter()
            .chain(plainer)
            .chain(rekeyed(tree)),
    )
});
const BYTES: Pass = Pass::Restarting(|tree| {
    let kept = plain_values(tree);
    Box::new(smaller(tree).filter(move |next| plain_values(next) >= kept))
});

/// The request with one number or text replaced by one of each class that a shape tells apart.
pub fn variants(tree: &Tree) -> Vec<Tree> {
    let texts = [ANY_TEXT, " ", "(", "'", "\u{1}", "é"].map(Tree::from);
    let huge = "9".repeat(20);
    let numbers = ["0", "-1", "0.5", &huge, "1e999"].map(Tree::raw);
    anywhere(tree, "", &|node, name| match (node, name) {
        (Tree::Array(_) | Tree::Object(_), _) | (_, "federation") => Vec::new(),
        (_, "pageSize" | "limit" | "minCount") => [&texts[..1], &numbers].concat(),
        _ => texts.to_vec(),
    })
}

/// The tree with one node changed, outer nodes first. `edit` is told the name that a node has.
fn anywhere(tree: &Tree, name: &str, edit: &dyn Fn(&Tree, &str) -> Vec<Tree>) -> Vec<Tree> {
    let mut trees = edit(tree, name);
    for (index, (name, child)) in children(tree).enumerate().take(ONE_BY_ONE) {
        for changed in anywhere(child, name, edit) {
            let mut tree = tree.clone();
            match &mut tree {
                Tree::Array(items) => items[index] = changed,
                Tree::Object(members) => members[index].1 = changed,
                _ => {}
            }
            trees.push(tree);
        }
    }
    trees
}

fn children(tree: &Tree) -> Box<dyn Iterator<Item = (&str, &Tree)> + '_> {
    match tree {
        Tree::Array(items) => Box::new(items.iter().map(|item| ("", item))),
        Tree::Object(members) => Box::new(members.iter().map(|(key, value)| (&**key, value))),
        _ => Box::new(std::iter::empty()),
    }
}

fn fewer(tree: &Tree, _: &str) -> Vec<Tree> {
    fn without_some<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        // From the end, since that is where a flood of members is added.
        let size = items.len().div_ceil(ONE_BY_ONE).max(1);
        let halves = (items.len() > ONE_BY_ONE).then(|| items.split_at(items.len() / 2));
        let halves = halves
            .into_iter()
            .flat_map(|(a, b)| [a.to_vec(), b.to_vec()]);
        let starts = (0..items.len()).step_by(size).rev();
        let without = move |at| [&items[..at], &items[items.len().min(at + size)..]].concat();
        halves.chain(starts.map(without))
    }
    match tree {
        Tree::Array(items) if items.len() > 1 => without_some(items).map(Tree::Array).collect(),
        Tree::Object(members) => without_some(members).map(Tree::Object).collect(),
        _ => Vec::new(),
    }
}

fn plainer(tree: &Tree, name: &str) -> Vec<Tree> {
    let mut plain = match (tree, name) {
        (Tree::Object(_), "" | "query" | "filter" | "resultType" | "@context") | (_, "facets") => {
            Vec::new()
        }
        (_, "field") => vec![ANY_KEY.into()],
        (_, "pageSize" | "limit" | "minCount") => vec![Tree::raw(1)],
        _ => vec![ANY_TEXT.into()],
    };
    if let Tree::Text(text) = tree
        && text.len() > LONG_TEXT
    {
        plain.push(ANY_TEXT.repeat(text.len()).into());
    }
    plain.retain(|plain| plain != tree);
    plain
}

/// A plain value of the right type for the body or a List filter. If that crashes too, the wrong
/// type was not the cause.
fn retyped(tree: &Tree) -> Option<Tree> {
    let Tree::Object(_) = tree else {
        return Some(Tree::object([]));
    };
    matches!(tree.get("filter")?, Tree::Object(_)).then(|| {
        let mut tree = tree.clone();
        tree.set("filter", ANY_TEXT);
        tree
    })
}

/// Each filter key made plain, together with any facet that names it.
fn rekeyed(tree: &Tree) -> Vec<Tree> {
    fn rename(tree: &Tree, old: &str, new: &str) -> Tree {
        let name = |text: &str| if text == old { new } else { text }.to_owned();
        let member = |(key, value): &(String, Tree)| match (key.as_str(), value) {
            ("field", Tree::Text(field)) => (key.clone(), name(field).into()),
            ("filter", Tree::Object(filter)) => {
                let filter = filter.iter().map(|(key, value)| (name(key), value.clone()));
                (key.clone(), Tree::Object(filter.collect()))
            }
            _ => (key.clone(), rename(value, old, new)),
        };
        match tree {
            Tree::Array(items) => {
                Tree::Array(items.iter().map(|it| rename(it, old, new)).collect())
            }
            Tree::Object(members) => Tree::Object(members.iter().map(member).collect()),
            leaf => leaf.clone(),
        }
    }
    let filter = tree.get("query").and_then(|query| query.get("filter"));
    let is_free = |new: &String| filter.is_some_and(|filter| filter.get(new).is_none());
    let is_odd = |c: char| !c.is_ascii_alphabetic() && c != '.' && c != ':';
    let keys = filter.into_iter().flat_map(children).take(ONE_BY_ONE);
    let renamed = keys.flat_map(|(old, _)| {
        let names = [ANY_KEY.to_owned(), old.replace(is_odd, ANY_TEXT)];
        let names = names.into_iter().filter(is_free);
        names.map(move |new| rename(tree, old, &new))
    });
    renamed.collect()
}

fn plain_values(tree: &Tree) -> usize {
    match tree {
        Tree::Text(text) => usize::from(text == ANY_TEXT || text == ANY_KEY),
        _ => children(tree).map(|(_, child)| plain_values(child)).sum(),
    }
}
