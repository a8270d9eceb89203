//! The built-in model as the engine sees it: catalogue, download and supervision.
