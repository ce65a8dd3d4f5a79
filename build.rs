//! Tells the linker what cannot be said in `Cargo.toml`.

use std::env;

/// As much as the main thread has on Linux and macOS. Windows gives it 1 MB.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    // Another linker, such as mold, may not read the script.
    let has_usual_linker = variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    let argument = match variable("TARGET") {
        target if target.ends_with("windows-msvc") => Some(format!("/STACK:{STACK_BYTES}")),
        target if target.contains("windows") => Some(format!("-Wl,--stack,{STACK_BYTES}")),
        target if target == "x86_64-unknown-linux-gnu" => {
            let argument = match variable("PROFILE").as_str() {
                // It puts the code that always runs side by side, so that a process maps less of the binary.
                "release" => format!("-T{}/link/hot-code.ld", variable("CARGO_MANIFEST_DIR")),
                // The tests start a debug build thousands of times. At a fixed address it has nothing to relocate.
                _ => "-no-pie".to_owned(),
            };
            has_usual_linker.then_some(argument)
        }
        _ => None,
    };
    if let Some(argument) = argument {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    println!("cargo::rerun-if-changed=link/hot-code.ld");
}
