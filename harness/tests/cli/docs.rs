//! Keeps the manual true: its links, its lists and its worked example.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::{Reference, command, judge, run};

fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(page).unwrap()
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(pages(&path));
        } else if path.extension().is_some_and(|ending| ending == "md") {
            found.push(path);
        }
    }
    found
}

/// The anchor that GitHub gives a heading's line.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim();
    let anchor = title.to_lowercase().replace(' ', "-");
    Some(anchor.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let below = ["docs", "suites", "vectors"].map(|folder| pages(Path::new(folder)));
    let top = [
        "README.md",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "SECURITY.md",
    ];
    let (mut links, mut dead) = (0, Vec::new());
    for page in below.into_iter().flatten().chain(top.map(PathBuf::from)) {
        for event in Parser::new(&read(&page)) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else {
                continue;
            };
            if link.contains("://") {
                continue;
            }
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let file = match file {
                "" => page.clone(),
                file => page.with_file_name(file),
            };
            let has_heading = || read(&file).lines().filter_map(anchor).any(|a| a == heading);
            links += 1;
            if !(file.exists() && (heading.is_empty() || has_heading())) {
                dead.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(links > 100 && dead.is_empty(), "{links} links: {dead:#?}");
}

#[test]
fn the_overview_names_every_subcommand() {
    let help = run(&mut command(&["--help"]), b"").stdout;
    let rows = help.split("Commands:\n").nth(1).unwrap().lines();
    let names: Vec<&str> = rows
        .map_while(|row| row.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(names.contains(&"registry"), "{help}");
    let page = read("docs/commands.md");
    for name in names {
        assert!(page.contains(&format!("\n| `{name}")), "{name}");
    }
}

#[test]
fn the_table_of_rulings_covers_them_all() {
    let page = read("docs/verdicts.md");
    let ranges = page.lines().filter_map(|row| {
        let (first, last) = row.strip_prefix("| A")?.split_once(" to A")?;
        Some(first.parse::<u32>().ok()?..=last.split(' ').next()?.parse().ok()?)
    });
    let covered: Vec<String> = ranges.flatten().map(|n| format!("A{n:02}")).collect();
    let listing = run(&mut command(&["list", "rulings"]), b"").stdout;
    let ids: Vec<&str> = listing
        .lines()
        .filter_map(|row| row.split('\t').next())
        .collect();
    assert_eq!(covered, ids);
}

#[test]
fn the_worked_example_passes_and_catches_its_fault() {
    let page = read("CONTRIBUTING.md");
    let block = page.split("```yaml\n").nth(1).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let scenario = block.split("```").next().unwrap();
    fs::write(folder.path().join("scalar.yaml"), scenario).unwrap();
    let suite = folder.path().to_str().unwrap();
    for (served, code, failed) in [
        (&[][..], 0, vec![]),
        (
            &["--fault", "filter-scalar-ignored"],
            1,
            vec!["filter.scalar"],
        ),
    ] {
        let reference = Reference::start(served);
        let url = &reference.url;
        let ran = judge(&["registry", url, "--suite", suite, "--only", "mine"]);
        let found = (ran.code, ran.breached(&["fail"]));
        assert_eq!(found, (code, failed), "{}", ran.stdout);
    }
}
