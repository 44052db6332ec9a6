//! `init registry|site|parser`

use std::fs::File;
use std::io::{ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use super::network::{http_url, site_url};
use crate::catalogue::Edition;
use crate::transport::console::print;

const CONFIG: &str = "ard.toml";
const BASELINE: &str = "ard-baseline.json";
const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";
const GITLAB_JOB: &str = "ard.gitlab-ci.yml";
/// How long a registry gets to start.
const WAIT_SECONDS: u32 = 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
    /// Whose job to write [default: gitlab if there is a .gitlab-ci.yml, otherwise github]
    #[arg(long, global = true, ignore_case = true)]
    ci: Option<System>,
    /// The shell command with which the job starts your registry, or builds your site or parser
    #[arg(long, global = true, value_name = "COMMAND")]
    prepare: Option<String>,
}

#[derive(clap::Subcommand)]
enum Target {
    /// For a registry that the job starts, or that is running already
    Registry {
        /// Its base URL
        url: String,
        /// A text that finds something
        #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        query: Vec<String>,
    },
    /// For a live site, or its build folder
    Site {
        #[arg(value_name = "DOMAIN|ORIGIN")]
        site: String,
        /// The build folder to judge in place of the live site
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
    /// For a parser or validator
    Parser {
        /// COMMAND is no adapter, but accepts a manifest with 0 and rejects one with 1
        #[arg(long)]
        exit_code: bool,
        /// An adapter that speaks JSON lines, with its arguments
        #[arg(required = true, last = true)]
        command: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum System {
    Github,
    Gitlab,
}

pub fn run(args: &Args) -> Result<u8> {
    let has_pipeline = Path::new(GITLAB_PIPELINE).exists();
    let usual = if has_pipeline {
        System::Gitlab
    } else {
        System::Github
    };
    let system = args.ci.unwrap_or(usual);
    let (job_file, template) = match system {
        System::Github => (".github/workflows/ard.yml", include_str!("github.yml")),
        System::Gitlab if has_pipeline => (GITLAB_JOB, include_str!("gitlab.yml")),
        System::Gitlab => (GITLAB_PIPELINE, include_str!("gitlab.yml")),
    };
    let subcommand = args.target.subcommand();
    let table = format!("[{subcommand}]\n{}", args.target.keys()?);
    let config = format!("format = 1\nspec = \"{}\"\n\n{table}", Edition::default());
    let command = format!("ard-conformance {subcommand} --config {CONFIG}");
    let mut said = String::new();
    for (path, text) in [
        (CONFIG, config),
        (BASELINE, "{\"format\": 2, \"failures\": []}\n".to_owned()),
        (job_file, args.job(template)),
    ] {
        let is_new =
            create(Path::new(path), &text).with_context(|| format!("cannot write {path}"))?;
        said += &match (is_new, path) {
            (true, _) => format!("Wrote {path}.\n"),
            (false, CONFIG) => format!("Kept {path}, which exists. See that it has:\n\n{table}\n"),
            (false, BASELINE) => format!("Kept {path}, which exists.\n"),
            (false, _) => format!("Kept {path}, which exists. See that it runs `{command}`.\n"),
        };
    }
    if job_file == GITLAB_JOB {
        said += &format!(
            "Add `{GITLAB_JOB}` to the `include` list of {GITLAB_PIPELINE}. If that lists `stages`, they need `test`.\n"
        );
    }
    if args.prepare.is_none() {
        said +=
            &format!("If the job has to start or build what it tests, put that into {job_file}.\n");
    }
    print(&format!(
        "{said}\nRun the gate here:\n  {command}\n\
         To let today's failures through, so that only new ones fail it:\n  \
         {command} --write-baseline {BASELINE}\n"
    ))?;
    Ok(0)
}

impl Args {
    fn job(&self, template: &str) -> String {
        let prepare = match (&self.prepare, &self.target) {
            (Some(line), Target::Registry { .. }) => format!("(\n{line}\n) >registry.log 2>&1 &"),
            (Some(line), _) => line.clone(),
            (None, _) => "echo Nothing to prepare".to_owned(),
        };
        // A JSON string is one in YAML too. The user's text goes in last, so it is not searched.
        (template.replace("@VERSION@", env!("CARGO_PKG_VERSION")))
            .replace("@SUBCOMMAND@", self.target.subcommand())
            .replace("@PREPARE@", &json!(prepare).to_string())
    }
}

impl Target {
    fn subcommand(&self) -> &'static str {
        match self {
            Self::Registry { .. } => "registry",
            Self::Site { .. } => "publisher",
            Self::Parser { .. } => "parser",
        }
    }

    /// The lines of its table. These JSON values are TOML too.
    fn keys(&self) -> Result<String> {
        let mut keys = match self {
            Self::Registry { url, query } => vec![
                ("url", json!(without_secrets(&http_url(url)?)?)),
                ("query", json!(query)),
                ("wait", json!(WAIT_SECONDS)),
            ],
            Self::Site { site, root } => vec![
                ("site", json!(without_secrets(&site_url(site)?)?)),
                ("root", json!(root.as_ref().map(|it| it.to_string_lossy()))),
                // Only a warning tells of an entry that leads nowhere.
                ("check-urls", json!(true)),
                ("deny", json!(["entry.url-is-artifact", "artifact.kind"])),
            ],
            Self::Parser { exit_code, command } => {
                vec![("command", json!(command)), ("exit-code", json!(exit_code))]
            }
        };
        keys.retain(|(_, value)| !value.is_null() && *value != json!([]));
        keys.extend([
            ("baseline", json!(BASELINE)),
            ("json", json!("ard-reports/record.json")),
            ("junit", json!("ard-reports/junit.xml")),
            ("html", json!("ard-reports/report.html")),
        ]);
        let lines = keys.iter().map(|(key, value)| format!("{key} = {value}\n"));
        Ok(lines.collect())
    }
}

/// The config file is meant to be committed.
fn without_secrets(url: &url::Url) -> Result<&str> {
    let extras = [url.password(), url.query(), url.fragment()];
    ensure!(
        url.username().is_empty() && extras == [None; 3],
        "give the URL without a login, a query or a fragment, since {CONFIG} is committed; the job takes credentials from a secret"
    );
    Ok(url.as_str())
}

/// Says whether the file is new. One that exists, or a link in its place, is left alone.
fn create(path: &Path, text: &str) -> std::io::Result<bool> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    match File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()).map(|()| true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}
