use retinue_protocol::{
    Event, Topic,
    settings::{ReadSettings, SetSetting},
    team::{ReadTeam, SetPersona},
};

use crate::{Extensions, blocking};

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(|engine, ReadSettings {}| async move { Ok((*engine.settings()).clone()) });
    extensions.command(|engine, SetSetting { path, value }| async move {
        Ok((*engine.set_setting(path, value).await?).clone())
    });
    extensions.command(|engine, ReadTeam {}| async move { Ok(engine.roster.snapshot().team()) });
    extensions.command(|engine, SetPersona { member, persona }| async move {
        let roster = engine.roster.clone();
        blocking(move || roster.set_persona(&member, persona.as_deref())).await?;
        engine.emit(Event::Changed { topic: Topic::Team });
        Ok(engine.roster.snapshot().team())
    });
}
