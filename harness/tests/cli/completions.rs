//! `completions`

use std::process::Command;

use crate::support::{command, run};

fn script(shell: &str) -> String {
    let ran = run(&mut command(&["completions", shell]), b"");
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{shell}");
    ran.stdout
}

#[test]
fn bash_completes_subcommands_flags_and_values() {
    let script = script("bash");
    for (typed, offered) in [
        ("regi", "registry"),
        ("registry --jun", "--junit"),
        ("fuzz parser --cas", "--cases"),
        ("manifest --spec 0.91-", "0.91-kind"),
    ] {
        // Calls the function that the script has registered, as bash does on Tab.
        let tab = format!(
            r#"{script}
            COMP_WORDS=(ard-conformance {typed})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            registered=$(complete -p ard-conformance)
            registered=${{registered#*-F }}
            ${{registered%% *}} ard-conformance "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[*]}}"
            "#
        );
        let ran = run(&mut Command::new("bash"), tab.as_bytes());
        assert_eq!(ran.stdout.trim(), offered, "{typed}: {}", ran.stderr);
    }
}

#[test]
fn each_shell_gets_a_script_in_its_own_language() {
    for (shell, words) in [
        ("zsh", "#compdef ard-conformance"),
        ("fish", "complete -c ard-conformance"),
        ("elvish", "edit:completion:arg-completer[ard-conformance]"),
        ("powershell", "-CommandName 'ard-conformance'"),
    ] {
        let script = script(shell);
        assert!(
            script.contains(words) && script.contains("junit"),
            "{shell}"
        );
    }
}
