//! The built-in model: a provider for the gateway, and the commands of the first run.

use std::sync::Arc;

use retinue_builtin::{Builtin, PROVIDER, Source};
use retinue_engine::{Engine, Extensions};
use retinue_protocol::{
    Command, Failure,
    builtin::{BuiltinModel, CancelInstall, InstallModel, ListBuiltinModels, RemoveModel, UseModelFile},
    providers::ModelChoice,
};
use serde_json::{Value, json};

pub fn install(extensions: &mut Extensions) {
    let builtin = Builtin::new(&extensions.home);
    extensions.gateway.register(PROVIDER, Arc::new(builtin.clone()));

    command(extensions, &builtin, |builtin, _, ListBuiltinModels {}| async move { builtin.models().await });
    command(extensions, &builtin, |builtin, engine, InstallModel { model, mirror }| async move {
        let source = Source { mirror, proxy: engine.settings().models.proxy.clone() };
        let model = builtin.install(&model, &source, |event| engine.emit(event)).await?;
        make_default(&engine, model).await
    });
    command(extensions, &builtin, |builtin, _, CancelInstall {}| async move {
        builtin.cancel_install();
        Ok(())
    });
    command(extensions, &builtin, |builtin, engine, UseModelFile { path }| async move {
        make_default(&engine, builtin.add_file(&path).await?).await
    });
    command(extensions, &builtin, |builtin, engine, RemoveModel { model }| async move {
        builtin.remove(&model).await?;
        forget(&engine, &ModelChoice { provider: PROVIDER.into(), model }).await
    });
}

fn command<C: Command, F>(extensions: &mut Extensions, builtin: &Builtin, handle: fn(Builtin, Engine, C) -> F)
where
    F: Future<Output = Result<C::Reply, Failure>> + Send + 'static,
{
    let builtin = builtin.clone();
    extensions.command(move |engine, command| handle(builtin.clone(), engine, command));
}

async fn make_default(engine: &Engine, model: BuiltinModel) -> Result<BuiltinModel, Failure> {
    let choice = json!({"provider": PROVIDER, "model": model.id});
    engine.set_setting(vec!["models".into(), "default".into()], choice).await?;
    Ok(model)
}

/// Leaves no setting that names a model which is gone.
async fn forget(engine: &Engine, gone: &ModelChoice) -> Result<(), Failure> {
    let settings = engine.settings();
    if settings.models.default.as_ref() == Some(gone) {
        engine.set_setting(vec!["models".into(), "default".into()], Value::Null).await?;
    }
    for (role, _) in settings.models.roles.iter().filter(|(_, choice)| *choice == gone) {
        engine.set_setting(vec!["models".into(), "roles".into(), role.clone()], Value::Null).await?;
    }
    Ok(())
}
