//! The engine against a scripted HTTP model, checking what the model was sent as well as what came back.

/// Declares tests that run once with sub-agents on OS threads and once with them on the engine's thread.
macro_rules! scenarios {
    ($(async fn $name:ident($setup:ident) $body:block)*) => {
        $(async fn $name($setup: retinue_harness::Setup) $body)*

        scenarios!(@under on_threads Thread $($name)*);
        scenarios!(@under inline Inline $($name)*);
    };
    (@under $module:ident $isolation:ident $($name:ident)*) => {
        mod $module {
            $(
                #[tokio::test]
                async fn $name() {
                    let isolation = retinue_engine::Isolation::$isolation;
                    super::$name(retinue_harness::Setup { isolation, ..Default::default() }).await;
                }
            )*
        }
    };
}

mod budgets;
mod context;
mod conversations;
mod endings;
mod follow_ups;
mod permissions;
mod plans;
mod probe;
mod recovery;
mod scheduler;
mod small;
mod voice;
