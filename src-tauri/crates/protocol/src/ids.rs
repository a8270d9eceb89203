use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Lower case and free of look-alikes, since ids name directories and models copy them.
const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
const LENGTH: usize = 10;

macro_rules! id {
    ($name:ident, $prefix:literal) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
        pub struct $name(String);

        impl $name {
            pub fn random() -> Self {
                let letters = (0..LENGTH).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())]));
                Self($prefix.chars().chain(letters).collect())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(ConversationId, "c-");
id!(PlanId, "p-");
id!(TicketId, "t-");
id!(PromptId, "q-");
