use std::fs;

use parking_lot::Mutex;
use retinue_builtin::{Offer, Source};
use retinue_models::Backend;
use retinue_protocol::builtin::InstallStage;
use retinue_protocol::{Event, FailureCode};
use retinue_testkit::PATIENCE;

use crate::{Bench, TINY, calls::say, in_time};

const PARTIAL: &str = "download/model.safetensors.part";

fn leave_partial(bench: &Bench, bytes: &[u8]) {
    fs::create_dir_all(bench.file("download")).unwrap();
    fs::write(bench.file(PARTIAL), bytes).unwrap();
}

fn weights(bench: &Bench) -> Vec<u8> {
    bench.hub.behaviour.lock().files["model.safetensors"].clone()
}

#[tokio::test]
async fn a_model_is_downloaded_checked_and_imported_once_and_then_answers() {
    for width in [64, 256] {
        let (bench, stages) = (Bench::of_width(width).await, Mutex::new(Vec::new()));
        assert_eq!(bench.builtin.info(TINY).unwrap_err().code, FailureCode::NoModel);
        let note = |event| match event {
            Event::Install { stage, total_bytes, .. } if total_bytes == bench.offer.download_bytes => {
                stages.lock().push(stage)
            }
            other => panic!("{other:?}"),
        };
        assert!(bench.builtin.install(TINY, &bench.hub.source, note).await.unwrap().installed);
        stages.lock().dedup();
        assert_eq!(*stages.lock(), [InstallStage::Downloading, InstallStage::Verifying, InstallStage::Importing]);
        assert!(!bench.file("download").exists());

        bench.install(TINY).await.unwrap();
        assert_eq!(bench.hub.behaviour.lock().starts, [0]);
        let call = say(&bench, TINY, "Hello").await;
        assert!(call.result.is_ok() && call.usd == Some(0.0), "{call:?}");
    }
}

#[tokio::test]
async fn a_connection_that_keeps_breaking_is_resumed_each_time() {
    let bench = Bench::new().await;
    bench.hub.behaviour.lock().stop_after = Some(20_001);
    bench.install(TINY).await.unwrap();
    assert_eq!(bench.hub.behaviour.lock().starts[..3], [0, 20_000, 40_000]);
}

#[tokio::test]
async fn whatever_an_earlier_run_left_ends_in_the_right_file() {
    let whole = weights(&Bench::new().await);
    let length = whole.len();
    for (left, ignores_ranges, starts) in [
        (whole[..1001].to_vec(), false, vec![1000]),
        (whole[..1001].to_vec(), true, vec![0]),
        (whole.clone(), false, vec![length - 1]),
        (vec![9; 1001], false, vec![1000, 0]),
        (vec![9; length + 11], false, vec![length + 10, 0]),
    ] {
        let bench = Bench::new().await;
        bench.hub.behaviour.lock().ignores_ranges = ignores_ranges;
        leave_partial(&bench, &left);
        bench.install(TINY).await.unwrap();
        assert_eq!(bench.hub.behaviour.lock().starts, starts);
    }
}

#[tokio::test]
async fn a_damaged_download_is_discarded_even_from_a_mirror_with_no_checksums() {
    for (file, gives_no_checksum) in [("model.safetensors", false), ("model.safetensors", true), ("config.json", false)]
    {
        let bench = Bench::new().await;
        bench.hub.behaviour.lock().corrupts = Some(file);
        bench.hub.behaviour.lock().gives_no_checksum = gives_no_checksum;
        assert!(bench.install(TINY).await.unwrap_err().message.contains("checksum"));
        assert!(!bench.file(PARTIAL).exists() && bench.builtin.info(TINY).is_err());

        bench.hub.behaviour.lock().corrupts = None;
        bench.install(TINY).await.unwrap();
    }
}

#[tokio::test]
async fn a_download_can_be_cancelled_and_none_runs_beside_it() {
    let bench = Bench::new().await;
    bench.hub.behaviour.lock().stop_after = Some(1000);
    bench.hub.behaviour.lock().hangs = true;
    let started = tokio::sync::Notify::new();
    let (first, ()) = tokio::join!(bench.builtin.install(TINY, &bench.hub.source, |_| started.notify_one()), async {
        in_time(started.notified()).await;
        assert!(bench.install(TINY).await.unwrap_err().message.contains("already"));
        bench.builtin.cancel_install();
    });
    assert!(first.unwrap_err().message.contains("cancelled"));

    bench.hub.behaviour.lock().stop_after = None;
    bench.hub.behaviour.lock().hangs = false;
    bench.install(TINY).await.unwrap();
}

#[tokio::test]
async fn a_model_that_does_not_fit_or_is_refused_gives_way_to_the_next() {
    let mut bench = Bench::new().await;
    let tiny = bench.offer.clone();
    let catalogue = vec![
        Offer { id: "vast", memory_bytes: 1 << 50, ..tiny.clone() },
        Offer { id: "bulky", download_bytes: 1 << 58, ..tiny.clone() },
        Offer { id: "gated", name: "Gated", repository: "maker/gated", ..tiny.clone() },
        tiny,
    ];
    bench.restart(catalogue, PATIENCE);
    let recommended = async || {
        let models = bench.builtin.models().await.unwrap().into_iter();
        models.filter(|model| model.recommended).map(|model| model.id).collect::<Vec<_>>()
    };
    assert_eq!(recommended().await, ["gated"]);
    for (id, words) in [("vast", ["memory", "Gated"]), ("bulky", ["disk", "Gated"]), ("gated", ["403", "is Tiny"])] {
        let message = bench.install(id).await.unwrap_err().message;
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
    assert_eq!(recommended().await, [TINY]);
    assert!(bench.hub.behaviour.lock().starts.is_empty());
}

#[tokio::test]
async fn a_hub_that_sends_nothing_and_a_bad_address_are_named() {
    let bench = Bench::new().await;
    bench.hub.behaviour.lock().stop_after = Some(0);
    let failure = bench.install(TINY).await.unwrap_err();
    assert!(failure.code == FailureCode::Offline && failure.message.contains("127.0.0.1"), "{failure}");

    let source = Source { mirror: Some("file:///models".into()), proxy: None };
    assert!(bench.builtin.install(TINY, &source, |_| ()).await.unwrap_err().message.contains("not a web address"));
}

#[tokio::test]
async fn a_published_gguf_file_is_used_as_it_is() {
    let mut bench = Bench::installed().await;
    let gguf = fs::read(bench.file("model.gguf")).unwrap();
    bench.hub.behaviour.lock().files.insert("tiny.gguf".into(), gguf);
    bench.restart(vec![Offer { id: "ready", weights: "tiny.gguf", ..bench.offer.clone() }], PATIENCE);
    bench.install("ready").await.unwrap();
    say(&bench, "ready", "Hello").await.result.unwrap();
}

#[tokio::test]
async fn a_file_of_ones_own_is_checked_used_where_it_lies_and_never_deleted() {
    let bench = Bench::installed().await;
    let (gguf, own) = (fs::read(bench.file("model.gguf")).unwrap(), bench.home.path().join("我的 model.GGUF"));
    for damaged in [&gguf[..gguf.len() - 100], b"<html>", b""] {
        fs::write(&own, damaged).unwrap();
        assert!(bench.builtin.add_file(&own).await.unwrap_err().message.contains("cannot be loaded"));
    }
    fs::write(&own, gguf).unwrap();
    let model = bench.builtin.add_file(&own).await.unwrap();
    assert_eq!((&*model.name, bench.builtin.info(&model.id).unwrap().small), ("我的 model", true));
    say(&bench, &model.id, "Hello").await.result.unwrap();

    bench.builtin.remove(&model.id).await.unwrap();
    assert!(own.exists() && !bench.builtin.is_running(&model.id) && bench.builtin.info(&model.id).is_err());
    for outside in ["..", "", ".", "tiny/..", "/"] {
        assert!(bench.builtin.remove(outside).await.is_err() && own.exists() && bench.file("model.gguf").exists());
    }
}
