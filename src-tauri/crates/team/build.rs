fn main() {
    // `include_dir!` cannot tell Cargo about files that are added to the folder or removed from it.
    println!("cargo::rerun-if-changed=../../roles");
}
