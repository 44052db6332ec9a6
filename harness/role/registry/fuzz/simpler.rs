//! The order in which a request is shrunk: fewer parts, plainer values, and only then shorter ones.
//!
//! A value that can be swapped for a plain one is no part of the cause, and is not cut up. Cutting
//! it could turn it into the cause of another fault, such as blank text.

use super::shape::{ANY_KEY, ANY_TEXT};
use crate::generate::shrink::smaller;
use crate::generate::tree::Tree;

/// Past this many, parts are left to `smaller`, which takes them out by halves.
const ONE_BY_ONE: usize = 8;

/// The passes, each to be repeated until it makes no more progress.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Parts,
    Values,
    Bytes,
}

impl Pass {
    pub fn candidates(self, tree: &Tree) -> Box<dyn Iterator<Item = Tree> + '_> {
        match self {
            Self::Parts => Box::new(anywhere(tree, "", &fewer).into_iter()),
            Self::Values => Box::new(anywhere(tree, "", &plainer).into_iter()),
            Self::Bytes => {
                let kept = plain_values(tree);
                Box::new(smaller(tree).filter(move |next| plain_values(next) >= kept))
            }
        }
    }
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
    fn without_each<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        let each = (0..items.len()).filter(|_| items.len() <= ONE_BY_ONE);
        each.map(|index| [&items[..index], &items[index + 1..]].concat())
    }
    match tree {
        Tree::Array(items) if items.len() > 1 => without_each(items).map(Tree::Array).collect(),
        Tree::Object(members) => without_each(members).map(Tree::Object).collect(),
        _ => Vec::new(),
    }
}

fn plainer(tree: &Tree, name: &str) -> Vec<Tree> {
    let plain = match (tree, name) {
        (Tree::Object(members), "filter") if members.len() == 1 => {
            Tree::object(members.iter().map(|(_, value)| (ANY_KEY, value.clone())))
        }
        (_, "field") => ANY_KEY.into(),
        (_, "pageSize" | "limit" | "minCount") => Tree::raw(1),
        (Tree::Object(_), _) | (_, "facets") => return Vec::new(),
        _ => ANY_TEXT.into(),
    };
    Vec::from_iter((plain != *tree).then_some(plain))
}

fn plain_values(tree: &Tree) -> usize {
    match tree {
        Tree::Text(text) => usize::from(text == ANY_TEXT || text == ANY_KEY),
        _ => children(tree).map(|(_, child)| plain_values(child)).sum(),
    }
}
