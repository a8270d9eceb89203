//! The long-running side: takes orders, and works on one job at a time, the urgent ones first.

use std::convert::Infallible;
use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use retinue_protocol::builtin::wire::{Load, News, Order, Report};

use crate::cache::Cache;
use crate::context::{Context, INTERRUPT};
use crate::job::Job;
use crate::model::Model;

const HEARTBEAT: Duration = Duration::from_secs(1);

pub fn run() -> Result<Infallible> {
    let load = io::stdin().lines().next().context("The first line of input names the model.")??;
    let load: Load = serde_json::from_str(&load)?;
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || read_orders(&sender));

    let model = Model::load(&load.file, true)?;
    let mut cache = Cache::new(Context::new(&model, &load)?, load.warm_start);
    let mut jobs: Vec<Job> = Vec::new();
    let mut last_heartbeat = Instant::now();
    loop {
        let awaited = if jobs.is_empty() { Some(orders.recv()?) } else { None };
        INTERRUPT.store(false, Ordering::Relaxed);
        for order in awaited.into_iter().chain(orders.try_iter()) {
            match order {
                Order::Cancel(id) => jobs.retain(|job| job.id != id),
                Order::Generate(order) => match Job::new(&model, cache.context.capacity(), &order) {
                    Ok(job) => jobs.push(job),
                    Err(news) => tell(order.id, news),
                },
            }
        }
        if last_heartbeat.elapsed() >= HEARTBEAT {
            jobs.iter().for_each(|job| tell(job.id, News::Alive));
            last_heartbeat = Instant::now();
        }
        let next = jobs.iter().position(|job| job.urgent).unwrap_or(0);
        let Some(job) = jobs.get_mut(next) else { continue };
        let id = job.id;
        let outcome = job.step(&model, &mut cache, |news| tell(id, news));
        if outcome.inspect_err(|error| tell(id, News::Failed(error.to_string()))).unwrap_or(true) {
            jobs.remove(next);
        }
    }
}

/// The pipe closes however the parent ends, and the process goes with it, even in the middle of a batch.
fn read_orders(orders: &Sender<Order>) {
    for line in io::stdin().lines().map_while(Result::ok) {
        let order = serde_json::from_str(&line).unwrap_or_else(|error| {
            eprintln!("An order was malformed: {error}");
            exit_now(1)
        });
        let can_wait = matches!(&order, Order::Generate(order) if !order.urgent);
        if orders.send(order).is_ok() && !can_wait {
            INTERRUPT.store(true, Ordering::Relaxed);
        }
    }
    exit_now(0)
}

/// Skips C++ destructors, which would run under the feet of the threads that are still computing.
fn exit_now(code: i32) -> ! {
    unsafe { libc::_exit(code) }
}

fn tell(id: u64, news: News) {
    let mut line = serde_json::to_vec(&Report { id, news }).expect("a report is plain data");
    line.push(b'\n');
    if io::stdout().write_all(&line).is_err() {
        exit_now(0);
    }
}
