//! The tool contract, permissions, the journal and the file tools.
