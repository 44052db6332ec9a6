//! No report costs the user a file, or another report.

use std::fs;
use std::os::unix::fs::{PermissionsExt as _, symlink};

use crate::auditor::Auditor;
use crate::support::{BINARY, command};

#[test]
fn an_input_is_safe_however_its_path_is_spelled() {
    let auditor = Auditor::new();
    let at = |name: &str| auditor.0.path().join(name);
    fs::create_dir_all(at("deep/inner")).unwrap();
    symlink("deep/inner", at("linked")).unwrap();
    symlink("later.json", at("dangling")).unwrap();
    fs::hard_link(at("key.pem"), at("hard.pem")).unwrap();
    let key = auditor.read("key.pem");
    for json in [
        "new/../key.pem",
        "linked/../../key.pem",
        "new/../linked/../../key.pem",
        "hard.pem",
    ] {
        let line = format!("manifest good.json --sign key.pem --json {json}");
        auditor.refused(&line, "replace key.pem");
    }
    for reports in [
        "--json r --html new/../r",
        "--json linked/r --html deep/inner/r",
        "--json dangling --html later.json",
    ] {
        auditor.refused(&format!("manifest good.json {reports}"), "two reports");
    }
    auditor.refused("demo --out . --markdown demo.json", "two reports");
    assert_eq!(auditor.read("key.pem"), key);
    assert!(!at("new").exists());
}

#[test]
fn a_script_and_the_files_of_a_folder_are_inputs() {
    let auditor = Auditor::new();
    let vectors = include_str!("../data/suite-1/vectors.json");
    for folder in ["mine", "checkout"] {
        fs::create_dir(auditor.0.path().join(folder)).unwrap();
    }
    auditor.write("mine/vectors.json", vectors);
    auditor.write("checkout/ard.md", "# ARD");
    auditor.write("checkout/index.html", "<!doctype html><title>ARD</title>");
    auditor.write("adapter.sh", "exit 0");
    auditor.write("adapter.py", "pass");
    for line in [
        "parser --exit-code --html adapter.sh -- sh adapter.sh",
        "parser --exit-code --html adapter.sh -- prog --script=./adapter.sh",
        "registry http://127.0.0.1:9 --html adapter.sh --wrapper ./adapter.sh",
        "parser --suite mine --json mine/vectors.json -- true",
        "parser --json adapter.py -- python3 -m adapter",
        "spec checkout --markdown checkout/ard.md",
        "spec checkout --html checkout/index.html",
    ] {
        auditor.refused(line, "a report would replace");
    }
    assert_eq!(auditor.read("mine/vectors.json"), vectors);
    // The reports of an earlier run are no part of the checkout.
    let reports = ["json", "markdown", "html", "junit", "sarif", "badge"];
    let reports = reports.map(|flag| format!("--{flag} checkout/report.{flag}"));
    for _ in 0..2 {
        auditor.expect(3, &format!("spec checkout {}", reports.join(" ")));
    }
}

#[test]
fn a_replaced_report_keeps_its_mode() {
    let auditor = Auditor::new();
    auditor.write("r.json", "");
    let path = auditor.0.path().join("r.json");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    auditor.expect(0, "manifest good.json --json r.json");
    assert_eq!(auditor.json("r.json")["verdict"], "conformant");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_only_what_goes_to_it() {
    let auditor = Auditor::new();
    let ran = auditor.run(
        "manifest bad.json --json /dev/full --badge /dev/full --junit j --html h --markdown m \
         --sarif s --write-baseline b",
    );
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("cannot write /dev/full"));
    assert!(ran.stdout.contains("NOT CONFORMANT"));
    let failed = auditor.json("b")["failures"][0]["requirement"].take();
    for report in ["j", "h", "m", "s"] {
        let failed = failed.as_str().unwrap();
        assert!(auditor.read(report).contains(failed), "{report}");
    }

    for (args, code) in [
        (&["manifest", "absent.json"][..], 2),
        (&["manifest", "good.json", "--skip", "no-such-case"], 0),
        (&["fuzz", "parser", "--cases=9", "--", BINARY, "adapter"], 0),
    ] {
        let full = fs::File::create("/dev/full").unwrap();
        let ran = command(args).current_dir(&auditor.0).stderr(full).output();
        assert_eq!(ran.unwrap().status.code(), Some(code), "{args:?}");
    }
}
