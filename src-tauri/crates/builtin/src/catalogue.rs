//! The models on offer, and whether this machine has room for them.

use std::path::Path;

use retinue_protocol::team::Bilingual;
use retinue_protocol::text::gigabytes;
use sysinfo::System;

const MB: u64 = 1_000_000;
/// What the system and the window need beside the model.
const SPARE_MEMORY: u64 = 1500 * MB;
/// What the model's saved start and everything else on the disk need.
const SPARE_DISK: u64 = 700 * MB;

#[derive(Clone, Debug)]
pub struct Offer {
    pub id: &'static str,
    pub name: &'static str,
    /// In English and in Chinese, as are the starters.
    pub about: [&'static str; 2],
    pub repository: &'static str,
    /// A GGUF file, or `model.safetensors` to import.
    pub weights: &'static str,
    pub download_bytes: u64,
    /// The weights' checksum, for a mirror that gives none.
    pub sha256: &'static str,
    pub memory_bytes: u64,
    pub context_tokens: u32,
    /// It needs short prompts with examples.
    pub small: bool,
    pub starters: &'static [[&'static str; 2]],
}

const POEM: &str = "Write a short poem about autumn and save it as autumn.txt";
const NOTE: &str = "Write a thank-you letter to my neighbour for feeding my cat and save it as thanks.txt";
const LIST: &str = "Write a list of five things to pack for the beach and save it as packing.txt";

pub const STARTERS: &[[&str; 2]] = &[
    [POEM, "写一首关于秋天的短诗，保存为 autumn.txt"],
    [NOTE, "给帮我喂猫的邻居写一封感谢信，保存为 thanks.txt"],
    [LIST, "列出去海边要带的五样东西，保存为 packing.txt"],
];
/// SmolLM2 cannot do them when asked in Chinese.
const ENGLISH_STARTERS: &[[&str; 2]] = &[[POEM; 2], [NOTE; 2], [LIST; 2]];

/// Best first.
pub const CATALOGUE: &[Offer] = &[
    Offer {
        id: "qwen3-4b",
        name: "Qwen3 4B Instruct",
        about: [
            "The most capable of the three. It knows English and Chinese, and has the whole team's tools.",
            "三者中能力最强，懂中文和英文，可使用团队的全部工具。",
        ],
        repository: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        weights: "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        download_bytes: 2_497_281_120,
        sha256: "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
        memory_bytes: 5600 * MB,
        context_tokens: 16384,
        small: false,
        starters: STARTERS,
    },
    Offer {
        id: "smollm2-1.7b",
        name: "SmolLM2 1.7B",
        about: ["Chats and writes short texts in English. Its Chinese is poor.", "能用英文聊天、写短文，中文较差。"],
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        weights: "model.safetensors",
        download_bytes: 3_422_777_952,
        sha256: "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
        memory_bytes: 4000 * MB,
        context_tokens: 8192,
        small: true,
        starters: ENGLISH_STARTERS,
    },
    Offer {
        id: "smollm2-360m",
        name: "SmolLM2 360M",
        about: [
            "Tiny and quick, for a first look on any computer. English only, and often wrong.",
            "小巧快速，任何电脑都能试用。只懂英文，且常出错。",
        ],
        repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
        weights: "model.safetensors",
        download_bytes: 723_674_912,
        sha256: "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        memory_bytes: 1000 * MB,
        context_tokens: 8192,
        small: true,
        starters: ENGLISH_STARTERS,
    },
];

impl Offer {
    pub fn needs_import(&self) -> bool {
        !self.weights.ends_with(".gguf")
    }

    /// The most disk that installing takes: an import writes 8.5 bits for every 16 before the download can go.
    pub fn disk_bytes(&self) -> u64 {
        self.download_bytes + if self.needs_import() { self.download_bytes / 32 * 17 } else { 0 }
    }
}

pub fn bilingual([en, zh]: [&str; 2]) -> Bilingual {
    Bilingual { en: en.into(), zh: zh.into() }
}

pub struct Room {
    memory_bytes: u64,
    disk_bytes: u64,
}

impl Room {
    /// All the memory counts, since the system takes it back from other programs when it must.
    pub fn measure(folder: &Path) -> Self {
        let memory = System::new().map(|mut system| {
            system.refresh_memory();
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
        });
        Self {
            memory_bytes: memory.unwrap_or(u64::MAX),
            disk_bytes: folder.ancestors().find_map(|folder| fs4::available_space(folder).ok()).unwrap_or(u64::MAX),
        }
    }

    /// Why a model with these needs does not fit, if it does not.
    pub fn objection(&self, memory_bytes: u64, disk_bytes: u64) -> Option<String> {
        let (memory, disk) = (memory_bytes + SPARE_MEMORY, disk_bytes + SPARE_DISK);
        if memory > self.memory_bytes {
            Some(format!(
                "It needs a computer with {} of memory, and this one has {}.",
                gigabytes(memory),
                gigabytes(self.memory_bytes)
            ))
        } else if disk_bytes > 0 && disk > self.disk_bytes {
            Some(format!(
                "It needs {} of free disk space, and there is {}.",
                gigabytes(disk),
                gigabytes(self.disk_bytes)
            ))
        } else {
            None
        }
    }
}
