//! Holds the source to the layers in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The folders of `harness/` that hold no module of the library.
const OUTSIDE: [&str; 4] = ["adapters", "benches", "examples", "tests"];

/// Each folder with its row in the table, counted from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let lines = page.lines().skip_while(|it| !it.starts_with("| Folder |"));
    let table = lines.skip(2).take_while(|line| line.starts_with('|'));
    let mut rows = BTreeMap::new();
    for (row, line) in table.enumerate() {
        for name in line.split('|').nth(1).unwrap().split(',') {
            rows.insert(name.trim_matches([' ', '`', '/']).to_owned(), row);
        }
    }
    rows
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|it| it.unwrap().path())
}

/// The Rust files below a folder, but for those that hold only tests.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let (folders, mut files): (Vec<_>, Vec<_>) = children(folder).partition(|it| it.is_dir());
    files.retain(|it| it.extension().is_some_and(|it| it == "rs") && !it.ends_with("tests.rs"));
    files.extend(folders.iter().flat_map(|folder| sources(folder)));
    files
}

/// The first name of each path from the crate's root, in a module that lies `depth` below it.
/// A group such as `crate::{a, b}` gives an empty name, which no row has.
fn imports(source: &str, depth: usize) -> BTreeSet<&str> {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let mut names = BTreeSet::new();
    for line in lines.filter(|line| !line.trim_start().starts_with("//")) {
        for path in roots.iter().flat_map(|root| line.split(root).skip(1)) {
            let mut words = path.split(|c: char| !c.is_alphanumeric() && c != '_');
            names.extend(words.next());
        }
    }
    names
}

#[test]
fn the_table_names_every_folder() {
    let folders = children(Path::new("harness")).filter(|it| it.is_dir());
    let names = folders.map(|it| it.file_name().unwrap().to_str().unwrap().to_owned());
    let names: BTreeSet<String> = names.filter(|it| !OUTSIDE.contains(&&**it)).collect();
    assert_eq!(names, rows().into_keys().collect());
}

#[test]
fn a_folder_imports_only_from_the_rows_below_it() {
    let (rows, mut wrong) = (rows(), Vec::new());
    for (folder, row) in &rows {
        for file in sources(&Path::new("harness").join(folder)) {
            let depth = file.components().count() - 1 - usize::from(file.ends_with("mod.rs"));
            for name in imports(&fs::read_to_string(&file).unwrap(), depth) {
                if name != folder && rows.get(name).is_none_or(|other| other <= row) {
                    wrong.push(format!("{} uses crate::{name}", file.display()));
                }
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn each_way_to_reach_the_root_is_seen() {
    let source = "use crate::cli::main;\nuse crate::{a, b};\n// crate::run\nuse super::own;\n\
        fn f() { super::super::role::g(crate::spec::H) }\nmod tests {\nuse crate::report;";
    assert_eq!(imports(source, 2), ["", "cli", "role", "spec"].into());
}

/// A file's module as a path, such as `harness/role/parser`.
fn module(file: &Path) -> PathBuf {
    let text = file.to_str().unwrap().trim_end_matches(".rs");
    text.trim_end_matches("/mod").into()
}

/// The modules in a file's `use` lines, apart from its own ancestors and descendants.
fn used(file: &Path, modules: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let (own, mut used) = (module(file), BTreeSet::new());
    for statement in fs::read_to_string(file).unwrap().split("\nuse ").skip(1) {
        let (tree, mut groups) = (statement.split(';').next().unwrap(), vec![own.clone()]);
        for piece in tree.split_inclusive(['{', '}', ',']) {
            let mut path = groups.last().unwrap().clone();
            for name in piece.split(|c: char| !c.is_alphanumeric() && c != '_') {
                match name {
                    "crate" => path = "harness".into(),
                    "super" => path = path.parent().unwrap().into(),
                    name => path.push(name),
                }
            }
            if piece.ends_with('{') {
                groups.push(path);
            } else {
                used.extend(path.ancestors().find_map(|it| modules.get(it)).cloned());
                groups.truncate(groups.len() - usize::from(piece.ends_with('}')));
            }
        }
    }
    used.retain(|it| !it.starts_with(&own) && !own.starts_with(it));
    used
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let files = sources(Path::new("harness"));
    let modules = BTreeSet::from_iter(files.iter().map(|it| module(it)));
    let mut left = BTreeMap::from_iter(files.iter().map(|it| (module(it), used(it, &modules))));
    for _ in &files {
        let before = BTreeSet::from_iter(left.keys().cloned());
        left.retain(|_, used| !used.is_disjoint(&before));
    }
    assert!(left.is_empty(), "on or above a cycle: {:#?}", left.keys());
}
