//! The child's side: one job, then exit.

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

use crate::{Answer, TETHERED};

/// Parsers recurse as deeply as their input nests. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

/// The whole `main` of a child program.
pub fn serve(handle: fn(job: &str, request: Value) -> anyhow::Result<Value>) -> ExitCode {
    let Some(job) = std::env::args().nth(1).filter(|job| !job.starts_with('-')) else {
        eprintln!("Retinue runs this program for itself: PROGRAM JOB, with the request as JSON on standard input.");
        return ExitCode::from(2);
    };
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let request = Value::deserialize(&mut serde_json::Deserializer::from_reader(io::stdin().lock()))
            .context("The request is not JSON")?;
        if std::env::var_os(TETHERED).is_some() {
            thread::spawn(exit_with_parent);
        }
        handle(&job, request)
    });
    // A panic has already written its message to standard error, which the parent reads.
    let Ok(Ok(outcome)) = worker.map(thread::JoinHandle::join) else { return ExitCode::from(101) };
    let (answer, code) = match outcome {
        Ok(value) => (Answer::Ok(value), ExitCode::SUCCESS),
        Err(error) => (Answer::Error(format!("{error:#}")), ExitCode::FAILURE),
    };
    write_answer(&answer).map_or(ExitCode::FAILURE, |()| code)
}

fn write_answer(answer: &Answer<Value>) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // The answer has a line of its own, whatever a library printed before it.
    out.write_all(b"\n")?;
    serde_json::to_writer(&mut out, answer)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// The pipe closes however the parent ends, on every platform.
fn exit_with_parent() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    std::process::exit(1);
}
