//! Words around a figure that say how to read it.

pub(super) const PERCENT: [&str; 6] = ["%", "percent", "per cent", "pct", "percentage point", "个百分点"];
pub(super) const RANGE: [&str; 7] = ["-", "~", "to", "and", "至", "到", "or"];
pub(super) const ROUGH_BEFORE: [&str; 24] = [
    "about",
    "around",
    "roughly",
    "nearly",
    "almost",
    "approximately",
    "approx.",
    "some",
    "over",
    "under",
    "than",
    "close to",
    "least",
    "~",
    "≈",
    "约",
    "约为",
    "近",
    "超",
    "超过",
    "逾",
    "不到",
    "不足",
    "大概",
];
pub(super) const ROUGH_AFTER: [&str; 7] = ["+", "or so", "多", "余", "左右", "以上", "上下"];
