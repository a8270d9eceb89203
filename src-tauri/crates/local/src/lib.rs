//! The child program that runs llama.cpp.
