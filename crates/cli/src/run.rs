//! One function per command: read, compute, and only then write.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use ensemble::AssessOptions;

use crate::args::{Arguments, AssessArgs, Command, Format, InfluenceArgs, PredictArgs, StudyArgs};
use crate::failure::{Failure, Result};
use crate::influence::{self, Request};
use crate::output::file::{self, OutputFile};
use crate::output::{self, Answer};
use crate::study::{Purpose, Study, reading_note, reading_warnings};
use crate::{assess, input, predict, report, resample};

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if let Some(threads) = arguments.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        pool.map_err(|error| Failure::Refusal(format!("cannot start {threads} threads: {error}")))?;
    }
    match &arguments.command {
        Command::Influence(flags) => influence(flags),
        Command::Assess(flags) => assess(flags),
        Command::Predict(flags) => predict(flags),
        Command::Resample(flags) => resample::run(flags),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "equibag", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn influence(flags: &InfluenceArgs) -> Result<()> {
    let page = check_outputs(&flags.study, flags.validation.as_deref(), flags.report.as_deref())?;
    let design = Study::read(&flags.study)?;
    let rows = input::chosen_rows(&flags.rows, &design.source)?;
    let read_validation = |path| {
        input::second_table("--validation", path, &flags.study.data, |table| {
            design.align_with_target(table)
        })
    };
    let validation = flags.validation.as_deref().map(read_validation).transpose()?;
    let study = Study::new(&flags.study, design, Purpose::Influence)?;

    let request = Request {
        rows,
        validation: validation.as_ref().map(|v| &v.dataset),
        dfbetas: flags.dfbetas,
        only_excerpt: flags.study.format == Format::Table && page.is_none(),
    };
    let findings = influence::analyse(&study, study.resampling(), request)?;
    let mut answer = findings.answer(&study);
    add_study(&mut answer, &study);
    if let Some(validation) = &validation {
        answer.notes.extend(reading_note("--validation", &validation.source));
        let warnings = reading_warnings(&validation.source).into_iter();
        answer.warnings.extend(warnings.map(|warning| format!("--validation: {warning}")));
    }
    if let Some(page) = page {
        let assessment = assess::assess(
            &study,
            study.resampling_for(Purpose::Assess),
            report::quick_assessment(&study),
        );
        page.write(&report::of_influence(&study, &answer, &findings, &assessment)?)?;
    }
    output::print(&answer, flags.study.format)
}

fn assess(flags: &AssessArgs) -> Result<()> {
    let page = check_outputs(&flags.study, None, flags.report.as_deref())?;
    let study = Study::new(&flags.study, Study::read(&flags.study)?, Purpose::Assess)?;
    let options =
        AssessOptions { folds: flags.folds, repeats: flags.repeats, ..AssessOptions::default() };
    let assessment = assess::assess(&study, study.resampling(), options)?;
    let mut answer = assess::answer(&study, &assessment);
    add_study(&mut answer, &study);
    if let Some(page) = page {
        let rows = (0..study.design.dataset.rows()).collect();
        let request = Request { rows, validation: None, dfbetas: false, only_excerpt: false };
        let findings = influence::is_quick(&study)
            .then(|| influence::analyse(&study, study.resampling(), request));
        page.write(&report::of_assessment(&study, &answer, &assessment, findings.as_ref())?)?;
    }
    output::print(&answer, flags.study.format)
}

fn predict(flags: &PredictArgs) -> Result<()> {
    check_outputs(&flags.study, Some(&flags.new), None)?;
    let design = Study::read(&flags.study)?;
    let new =
        input::second_table("--new", &flags.new, &flags.study.data, |table| design.align(table))?;
    let study = Study::new(&flags.study, design, Purpose::Predict)?;
    let forecast = predict::forecast(&study, &new)?;
    let mut answer = predict::answer(&study, &new, &forecast);
    add_study(&mut answer, &study);
    answer.notes.extend(reading_note("--new", &new.source));
    output::print(&answer, flags.study.format)
}

/// Refuses, before any work is done, to write over an input or where nothing can be written.
fn check_outputs(
    flags: &StudyArgs,
    second: Option<&Path>,
    report: Option<&Path>,
) -> Result<Option<OutputFile>> {
    let inputs: Vec<&Path> = [Some(&*flags.data.file), flags.resamples.as_deref(), second]
        .into_iter()
        .flatten()
        .collect();
    file::check_standard_output(&inputs)?;
    report.map(|path| OutputFile::new(path, &inputs)).transpose()
}

fn add_study(answer: &mut Answer<'_>, study: &Study) {
    answer.notes.extend(reading_note("read as", study.source()));
    answer.notes.extend(study.class_codes_note());
    answer.warnings.splice(0..0, reading_warnings(study.source()));
}
