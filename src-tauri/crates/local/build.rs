//! Links several builds of llama.cpp's CPU backend into one x86 executable, for `cpu.rs` to choose from.
//!
//! llama.cpp can only do this with shared libraries, which `cargo install` would leave behind. So each build gets
//! a prefix on every symbol it defines. That includes C++ inline functions, or the linker would share them between
//! builds and run AVX2 code on a processor without it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectComdat, ObjectSymbol};

const AVX2: &[&str] = &["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C"];
const AVX_VNNI: &[&str] = &["AVX_VNNI"];
const AVX512: &[&str] = &["AVX512", "AVX512_VBMI", "AVX512_VNNI"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(all_variants)");
    // Clippy links nothing.
    if variable("CARGO_CFG_TARGET_ARCH") != "x86_64" || cfg!(clippy) {
        return;
    }
    let mut variants = vec![("baseline", vec![]), ("avx2", AVX2.to_vec())];
    // Each takes a minute to compile, which tests can do without.
    if variable("PROFILE") == "release" {
        variants.extend([("avxvnni", [AVX2, AVX_VNNI].concat()), ("avx512", [AVX2, AVX512].concat())]);
        println!("cargo::rustc-cfg=all_variants");
    }

    let out = PathBuf::from(variable("OUT_DIR"));
    let stock = Path::new(&variable("DEP_LLAMA_ROOT")).join("build");
    let cache = fs::read_to_string(stock.join("CMakeCache.txt")).expect("llama-cpp-sys-2 builds with CMake");
    let setting = |name: &str| cache.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    let source = setting("CMAKE_HOME_DIRECTORY:INTERNAL").expect("CMake records its source folder");

    for (name, features) in variants {
        let options: Vec<(String, &str)> = [AVX2, AVX_VNNI, AVX512, &["NATIVE", "OPENMP"]]
            .concat()
            .iter()
            .map(|feature| (format!("GGML_{feature}"), if features.contains(feature) { "ON" } else { "OFF" }))
            .collect();
        let is_stock =
            options.iter().all(|(option, value)| setting(&format!("{option}:BOOL")).unwrap_or("OFF") == *value);
        let built = if is_stock { stock.clone() } else { compile(source, &out.join(name), &options) };
        link_with_prefix(&built.join("ggml/src"), name, &out);
    }
    println!("cargo::rustc-link-search=native={}", out.display());
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}

fn compile(source: &str, out: &Path, options: &[(String, &str)]) -> PathBuf {
    let mut config = cmake::Config::new(source);
    config.out_dir(out).profile("Release").build_target("ggml-cpu").define("CMAKE_OPTIMIZE_DEPENDENCIES", "ON");
    for part in ["TESTS", "EXAMPLES", "SERVER", "TOOLS", "APP", "COMMON"] {
        config.define(format!("LLAMA_BUILD_{part}"), "OFF");
    }
    for option in ["BUILD_SHARED_LIBS", "GGML_METAL", "GGML_BLAS"] {
        config.define(option, "OFF");
    }
    for (option, value) in options {
        config.define(option, value);
    }
    if variable("CARGO_CFG_TARGET_ENV") == "msvc" {
        // The cmake crate replaces MSVC's release flags with its own, which do not optimise.
        for flag in ["/O2", "/Ob2", "/DNDEBUG"] {
            config.cflag(flag).cxxflag(flag);
        }
    }
    config.build().join("build")
}

fn link_with_prefix(folder: &Path, prefix: &str, out: &Path) {
    let archive =
        ["libggml-cpu.a", "ggml-cpu.a", "ggml-cpu.lib", "Release/ggml-cpu.lib", "RelWithDebInfo/ggml-cpu.lib"]
            .iter()
            .map(|file| folder.join(file))
            .find(|path| path.is_file())
            .expect("CMake has built ggml-cpu");
    // Mach-O puts an underscore before every C name.
    let lead = if variable("CARGO_CFG_TARGET_VENDOR") == "apple" { "_" } else { "" };
    let renames: String = defined_symbols(&fs::read(&archive).unwrap())
        .iter()
        .map(|symbol| format!("{symbol} {lead}{prefix}_{}\n", symbol.strip_prefix(lead).unwrap_or(symbol)))
        .collect();
    let list = out.join(format!("{prefix}.symbols"));
    fs::write(&list, renames).unwrap();

    let library = format!("ggml-cpu-{prefix}");
    let msvc = variable("CARGO_CFG_TARGET_ENV") == "msvc";
    let renamed = out.join(if msvc { format!("{library}.lib") } else { format!("lib{library}.a") });
    let status = Command::new(objcopy()).arg("--redefine-syms").args([list, archive, renamed]).status();
    assert!(status.expect("objcopy is installed").success(), "objcopy could not rename {library}'s symbols");
    println!("cargo::rustc-link-lib=static={library}");
}

fn defined_symbols(archive: &[u8]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for member in ArchiveFile::parse(archive).unwrap().members() {
        let file = object::File::parse(member.unwrap().data(archive).unwrap()).unwrap();
        let exported = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        names.extend(exported.map(|symbol| symbol.name().unwrap().to_owned()));
        if file.format() == object::BinaryFormat::Elf {
            // Groups of inline code are merged by a name that may be a local symbol.
            names.extend(file.comdats().map(|group| group.name().unwrap().to_owned()));
        }
    }
    names
}

/// Rust's own copy, which reads every object format, or else the system's.
fn objcopy() -> PathBuf {
    let sysroot = Command::new(variable("RUSTC")).args(["--print", "sysroot"]).output().unwrap().stdout;
    let bundled = Path::new(String::from_utf8_lossy(&sysroot).trim()).join(format!(
        "lib/rustlib/{}/bin/rust-objcopy{}",
        variable("HOST"),
        env::consts::EXE_SUFFIX
    ));
    if bundled.is_file() { bundled } else { "objcopy".into() }
}
