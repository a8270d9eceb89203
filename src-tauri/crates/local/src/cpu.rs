//! Chooses among the builds of the CPU backend that `build.rs` links in.

#[cfg(not(target_arch = "x86_64"))]
pub fn instructions() -> &'static str {
    if cfg!(target_os = "macos") { "metal" } else { "baseline" }
}

#[cfg(target_arch = "x86_64")]
pub use x86::instructions;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use llama_cpp_sys_2::ggml_backend_reg_t;

    type Backend = unsafe extern "C" fn() -> ggml_backend_reg_t;

    unsafe extern "C" {
        fn baseline_ggml_backend_cpu_reg() -> ggml_backend_reg_t;
        fn avx2_ggml_backend_cpu_reg() -> ggml_backend_reg_t;
        #[cfg(all_variants)]
        fn avxvnni_ggml_backend_cpu_reg() -> ggml_backend_reg_t;
        #[cfg(all_variants)]
        fn avx512_ggml_backend_cpu_reg() -> ggml_backend_reg_t;
    }

    macro_rules! has {
        ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
    }

    /// The fastest build that this processor runs, unless `RETINUE_CPU` names another that it runs.
    fn choose() -> (&'static str, Backend) {
        let avx2 = has!("sse4.2", "avx", "avx2", "bmi2", "fma", "f16c");
        let builds: &[(&str, Backend, bool)] = &[
            #[cfg(all_variants)]
            (
                "avx512",
                avx512_ggml_backend_cpu_reg,
                avx2 && has!("avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw", "avx512vbmi", "avx512vnni"),
            ),
            #[cfg(all_variants)]
            ("avxvnni", avxvnni_ggml_backend_cpu_reg, avx2 && has!("avxvnni")),
            ("avx2", avx2_ggml_backend_cpu_reg, avx2),
            ("baseline", baseline_ggml_backend_cpu_reg, true),
        ];
        let wanted = std::env::var("RETINUE_CPU").unwrap_or_default();
        let usable = builds.iter().filter(|(.., runs)| *runs).map(|&(name, backend, _)| (name, backend));
        usable.min_by_key(|(name, _)| *name != wanted).expect("the baseline runs everywhere")
    }

    pub fn instructions() -> &'static str {
        choose().0
    }

    /// llama.cpp calls this to get its CPU backend. Defining it here keeps the stock one out of the executable.
    #[unsafe(no_mangle)]
    extern "C" fn ggml_backend_cpu_reg() -> ggml_backend_reg_t {
        // SAFETY: the processor has every instruction that the chosen build uses.
        unsafe { choose().1() }
    }
}
