use serde::{Serialize, de::DeserializeOwned};
use ts_rs::TS;

/// Something that a client asks of the engine. On the wire it is its fields plus `"type": TYPE`.
pub trait Command: Serialize + DeserializeOwned + TS + Send + 'static {
    const TYPE: &'static str;
    type Reply: Serialize + DeserializeOwned + TS + Send + 'static;

    fn to_wire(&self) -> serde_json::Value {
        let mut wire = serde_json::to_value(self).unwrap_or_default();
        wire["type"] = Self::TYPE.into();
        wire
    }
}

/// Declares a module's commands, and the `describe` that adds them to the TypeScript bindings.
macro_rules! commands {
    ($(
        $(#[$meta:meta])*
        $wire:literal $name:ident { $($(#[$field_meta:meta])* $field:ident: $ty:ty),* $(,)? } -> $reply:ty;
    )*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, serde::Serialize, serde::Deserialize, ts_rs::TS)]
            #[ts(optional_fields = nullable)]
            pub struct $name { $($(#[$field_meta])* pub $field: $ty),* }

            impl $crate::Command for $name {
                const TYPE: &'static str = $wire;
                type Reply = $reply;
            }
        )*

        pub(crate) fn describe(bindings: &mut $crate::bindings::Bindings) {
            $(bindings.command::<$name>();)*
        }
    };
}
