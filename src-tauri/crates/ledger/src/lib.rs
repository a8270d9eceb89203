//! All shared state, in SQLite, behind one writer.
