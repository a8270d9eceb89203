//! Setting up model providers and their keys.

use retinue_engine::Extensions;
use retinue_protocol::providers::{ListModels, ListPresets, ReadKeyStatus, ReadModelChoice, SetKey, TestModel};

pub fn install(extensions: &mut Extensions) {
    extensions.command(|_, ListPresets {}| async { Ok(retinue_models::presets()) });
    extensions.command(|engine, ReadKeyStatus { names }| async move { Ok(engine.gateway.keys().status(&names).await) });
    extensions.command(|engine, SetKey { name, key, this_run_only }| async move {
        engine.gateway.keys().set(&name, key, this_run_only.unwrap_or_default()).await
    });
    extensions.command(|engine, ListModels { provider }| async move { engine.gateway.list_models(&provider).await });
    extensions.command(|engine, TestModel { choice }| async move { engine.try_model(&choice).await });
    extensions.command(|engine, ReadModelChoice { who }| async move {
        let cast = engine.roster.snapshot();
        engine.gateway.choice_for(&who, cast.member(&who).and_then(|role| role.model.as_ref()))
    });
}
