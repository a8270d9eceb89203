//! GitHub and Feishu.
