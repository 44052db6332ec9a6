//! `init`: the files that it writes make a gate, and it overwrites nothing.

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::support::{BINARY, Reference, command, run};

const WORKFLOW: &str = ".github/workflows/ard.yml";

fn init(folder: &Folder, words: &[&str]) -> String {
    let ran = run(command(&["init"]).args(words).current_dir(folder), b"");
    ran.assert_code(0);
    ran.stdout
}

fn yaml(folder: &Folder, file: &str) -> Value {
    serde_saphyr::from_str(&folder.read(file)).unwrap()
}

#[test]
fn a_registrys_gate_is_red_and_then_green_by_the_commands_that_it_prints() {
    let (folder, faulty) = (
        Folder::new(),
        Reference::start(&["--fault", "score-over-100"]),
    );
    let said = init(&folder, &["registry", &faulty.url, "--query", "tide \"é\""]);
    let commands = said
        .lines()
        .filter_map(|it| it.strip_prefix("  ard-conformance "));
    let [gate, accept] = Vec::from_iter(commands)[..] else {
        panic!("{said}");
    };
    let narrowed = |line| format!("{line} --only response/search.score-range --skip error");
    folder.expect(1, &narrowed(gate));
    folder.expect(1, &narrowed(accept));
    folder.expect(0, &narrowed(gate));
    let record = folder.json("ard-reports/record.json");
    assert_eq!(record["settings"]["query"], json!(["tide \"é\""]));
    assert!(folder.read(WORKFLOW).contains(gate));
}

#[test]
fn a_sites_gate_fails_on_an_entry_that_leads_nowhere() {
    let folder = Folder::new();
    init(&folder, &["site", "site.example", "--root", "public"]);
    std::fs::create_dir_all(folder.path().join("public/.well-known")).unwrap();
    let entry = json!({"identifier": "urn:air:site.example:guide", "displayName": "Guide",
        "type": "text/plain", "url": "https://site.example/guide.txt"});
    let manifest = json!({"entries": [entry]}).to_string();
    folder.write("public/.well-known/ard.json", manifest);
    folder.expect(1, "publisher --config ard.toml");
    folder.write("public/guide.txt", "Tides");
    folder.expect(0, "publisher --config ard.toml");
}

#[test]
fn a_parsers_gate_runs_its_adapter() {
    let folder = Folder::new();
    init(&folder, &["parser", "--", BINARY, "adapter"]);
    folder.expect(0, "parser --config ard.toml --only urn");
}

#[test]
fn a_command_reaches_either_job_as_it_was_typed() {
    let line = "make site TITLE='a: \"b\" # c' @VERSION@";
    let (github, gitlab) = (Folder::new(), Folder::new());
    init(&github, &["site", "site.example", "--prepare", line]);
    let steps = &yaml(&github, WORKFLOW)["jobs"]["conformance"]["steps"];
    assert_eq!(steps[2]["run"], line);
    gitlab.write(".gitlab-ci.yml", "mine");
    let said = init(&gitlab, &["site", "site.example", "--prepare", line]);
    assert!(said.contains("`include`"), "{said}");
    let job = yaml(&gitlab, "ard.gitlab-ci.yml");
    assert_eq!(job["ard-conformance"]["script"][2], line);
    assert_eq!(gitlab.read(".gitlab-ci.yml"), "mine");
}

#[test]
fn no_file_is_overwritten_and_no_secret_is_written() {
    let folder = Folder::new();
    for rest in ["me:hush@a.example", "a.example?key=hush", "a.example#hush"] {
        let said = folder.refused(&format!("init registry https://{rest}"), "login");
        assert!(!said.contains("hush"));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    init(&folder, &["site", "site.example"]);
    let files = ["ard.toml", "ard-baseline.json", WORKFLOW];
    files.iter().for_each(|file| folder.write(file, "mine"));
    let said = init(&folder, &["registry", "https://registry.example"]);
    assert!(said.contains("Kept ard.toml") && said.contains("[registry]"));
    assert!(said.contains("runs `ard-conformance registry"), "{said}");
    assert_eq!(files.map(|file| folder.read(file)), ["mine"; 3]);
}
