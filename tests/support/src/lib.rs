//! The scripted model server and other test support.
