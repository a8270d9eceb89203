//! The assistant, coordinator, scheduler and prompts.
