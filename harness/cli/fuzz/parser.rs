//! `fuzz parser [--exit-code] -- COMMAND...`

use anyhow::Result;
use serde_json::Value;

use super::Campaign;
use crate::cli::files;
use crate::cli::judging::Settings;
use crate::cli::parser::Driver;
use crate::cli::write::write_json;
use crate::fuzzing::parser;
use crate::transport::secrets;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    driver: Driver,
    #[command(flatten)]
    campaign: Campaign,
}

pub fn run(Args { driver, campaign }: &Args) -> Result<u8> {
    let mut settings = Settings::default();
    let (mut adapter, program) = driver.adapter(&mut settings)?;
    let (run, budget) = campaign.start(settings)?;
    let redactor = secrets::known().redactor();
    let save = |name: &str, file: &Value| {
        let (path, mut file) = (campaign.finds.join(name), file.clone());
        redactor.value(&mut file);
        files::note_output(&path)?;
        write_json(&path, &file).map(|()| path)
    };
    let record = parser::run(run, budget, adapter.as_mut(), program, &save)?;
    drop(adapter);
    campaign.judging.finish(record)
}
