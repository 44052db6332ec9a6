//! Every request that is one edit away from a plain one: each member with each kind of odd value.
//!
//! Nothing here is random, so a crash that one value causes is found under every seed.

use std::collections::HashSet;

use super::odd::fits;
use super::valid::LIST_FIELDS;
use super::{Term, Vocabulary, edges, query_string};
use crate::generate::Kind;
use crate::generate::tree::Tree;

/// The requests, each with the place of its value in the list that it came from.
#[derive(Default)]
struct Sweep(Vec<(usize, Kind, Tree)>);

/// Every member gets its likeliest values before any gets the rest, for a budget that ends early.
pub fn sweep(words: &Vocabulary) -> Vec<(Kind, Tree)> {
    let text = text(words);
    let mut sweep = Sweep::default();
    sweep.search(text, words);
    sweep.explore(text, words);
    sweep.list(words);
    sweep.0.sort_by_key(|(rank, ..)| *rank);
    let mut seen = HashSet::new();
    let mut requests = Vec::from_iter(sweep.0.into_iter().map(|(_, kind, tree)| (kind, tree)));
    requests.retain(|(kind, tree)| {
        let sent = match kind {
            Kind::List => query_string(tree).into_bytes(),
            _ => tree.bytes(),
        };
        fits(*kind, tree) && seen.insert((*kind as u8, sent))
    });
    requests
}

/// A request for each member that is missing or plainly mistyped, which a registry has to refuse.
pub fn refusable(words: &Vocabulary) -> Vec<(Kind, Tree)> {
    let plain = one("query", one("text", text(words)));
    let mut searches = vec![Tree::object([]), one("query", Tree::object([]))];
    for path in [
        &["query"][..],
        &["query", "text"],
        &["query", "filter"],
        &["query", "filter", "type"],
        &["pageSize"],
        &["pageToken"],
    ] {
        let wrong = [Tree::Bool(true), array(Tree::raw(1))];
        searches.extend(wrong.map(|it| with(&plain, path, it)));
    }
    let no_field = one("facets", array(one("limit", Tree::raw(5))));
    let others = [
        (Kind::Explore, Tree::object([])),
        (Kind::Explore, one("resultType", Tree::object([]))),
        (Kind::Explore, one("resultType", no_field)),
        (Kind::List, one("filter", "((type === '")),
    ];
    let searches = searches.into_iter().map(|tree| (Kind::Search, tree));
    searches.chain(others).collect()
}

impl Sweep {
    fn add<T>(&mut self, kind: Kind, values: Vec<T>, request: impl Fn(T) -> Tree) {
        let ranked = values.into_iter().enumerate();
        (self.0).extend(ranked.map(|(rank, value)| (rank, kind, request(value))));
    }

    fn search(&mut self, text: &str, words: &Vocabulary) {
        let kind = Kind::Search;
        let plain = one("query", one("text", text));
        self.query(kind, &plain, text, words);
        self.paging(kind, &plain, words);
        self.add(kind, vec!["referrals"], |it| {
            with(&plain, &["federation"], it.into())
        });
        // A registry often has code of its own for each key.
        for term in words.terms.iter().filter(|it| it.binding.is_none()) {
            let values = edges::few_texts(known(term)).into_iter().map(array);
            let others = [Tree::Array(Vec::new()), Tree::Null, Tree::raw(0)];
            self.add(kind, others.into_iter().chain(values).collect(), |it| {
                with(&plain, &["query", "filter", &term.key], it)
            });
        }
    }

    fn explore(&mut self, text: &str, words: &Vocabulary) {
        let kind = Kind::Explore;
        let facet = one("field", "type");
        let of_facets = |facets| one("resultType", one("facets", facets));
        let of_facet = |facet| of_facets(array(facet));
        let plain = of_facet(facet.clone());
        let with_text = with(&plain, &["query", "text"], text.into());
        self.query(kind, &with_text, text, words);
        self.add(kind, edges::types(), |it| it);
        self.add(kind, edges::types(), |it| one("resultType", it));
        self.add(kind, edges::arrays(facet.clone()), of_facets);
        self.add(kind, edges::types(), of_facet);
        let paths = Vec::from_iter(edges::paths().into_iter().map(Tree::from));
        for fields in [edges::texts("type"), paths] {
            self.add(kind, fields, |it| of_facet(one("field", it)));
        }
        for member in ["limit", "minCount"] {
            self.add(kind, edges::counts(), |it| {
                of_facet(with(&facet, &[member], it))
            });
        }
    }

    /// What search and Explore have in common.
    fn query(&mut self, kind: Kind, plain: &Tree, text: &str, words: &Vocabulary) {
        let at = |path: &[&str], value| with(plain, path, value);
        self.add(kind, edges::texts(text), |it| at(&["query", "text"], it));
        for path in [
            &["query"][..],
            &["query", "filter"],
            &["query", "@context"],
            &["unknown"],
        ] {
            self.add(kind, edges::types(), |it| at(path, it));
        }
        // Tags are free text, so an odd one is the least likely to be refused at once.
        let tags = words.terms.iter().find(|it| it.key == "tags");
        let tag = tags.map_or("a", known);
        let filter = |key: &str, value| at(&["query", "filter", key], value);
        self.add(kind, edges::texts(tag), |it| filter("tags", array(it)));
        self.add(kind, edges::arrays(tag.into()), |it| filter("tags", it));
        self.add(kind, edges::few_texts(tag), |it| filter("tags", it));
        let [bare, dotted] = ["a", "metadata.a"].map(edges::few_strings);
        for keys in [edges::paths(), bare, dotted] {
            self.add(kind, keys, |key| filter(&key, array("a".into())));
        }
    }

    fn list(&mut self, words: &Vocabulary) {
        let kind = Kind::List;
        self.paging(kind, &Tree::object([]), words);
        let name = words.names.first().map_or("a", String::as_str);
        for field in LIST_FIELDS {
            let (operator, values) = match field {
                "displayName" => ("=", edges::strings(name)),
                "updatedAfter" | "createdAfter" => (">", edges::dates()),
                _ => ("=", edges::few_strings("a")),
            };
            self.add(kind, values, |it| {
                one("filter", format!("{field} {operator} '{it}'"))
            });
        }
        self.add(kind, edges::expressions(), |it| one("filter", it));
        self.add(kind, edges::orders(), |it| one("orderBy", it));
        for (member, plain) in [("filter", "type = 'a'"), ("orderBy", "displayName")] {
            self.add(kind, edges::few_texts(plain), |it| one(member, it));
            self.add(kind, edges::arrays(plain.into()), |it| one(member, it));
        }
    }

    fn paging(&mut self, kind: Kind, plain: &Tree, words: &Vocabulary) {
        self.add(kind, edges::counts(), |it| with(plain, &["pageSize"], it));
        // A registry that ties its tokens to a query looks inside them only if that query comes along.
        let second = words.second_pages.iter().find(|(of, _)| *of == kind);
        let second = second.map_or(plain, |(_, tree)| tree);
        let issued = match second.get("pageToken") {
            Some(Tree::Text(token)) => token,
            _ => "1",
        };
        self.add(kind, edges::tokens(issued), |it| {
            with(second, &["pageToken"], it)
        });
        // The issued token, with a request that it was not issued for.
        let other = match kind {
            Kind::List => (&["filter"][..], "type = 'a'"),
            _ => (&["query", "filter", "type"][..], "a"),
        };
        let others = vec![
            with(second, other.0, other.1.into()),
            with(second, &["pageSize"], Tree::raw(100)),
        ];
        self.add(kind, others, |it| it);
    }
}

/// The shortest, since the survey makes its longer texts from the seed.
fn text(words: &Vocabulary) -> &str {
    let shortest = words.texts.iter().min_by_key(|it| it.len());
    shortest.map_or("a", String::as_str)
}

fn known(term: &Term) -> &str {
    term.values.first().map_or("a", String::as_str)
}

fn one(key: &str, value: impl Into<Tree>) -> Tree {
    Tree::object([(key, value.into())])
}

fn array(item: Tree) -> Tree {
    Tree::Array(vec![item])
}

/// The tree with `value` at `path`, which is added if need be.
fn with(tree: &Tree, path: &[&str], value: Tree) -> Tree {
    let Some((key, below)) = path.split_first() else {
        return value;
    };
    let empty = Tree::object([]);
    let value = with(tree.get(key).unwrap_or(&empty), below, value);
    let mut tree = tree.clone();
    tree.set(key, value);
    tree
}
