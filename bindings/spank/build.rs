//! Finds the Slurm release to stamp the plugin with. Slurm refuses a plugin of another release.

use std::env;
use std::path::PathBuf;

fn main() {
    let folder = PathBuf::from(env::var_os("SLURM_INCLUDE_DIR").unwrap_or("/usr/include".into()));
    let header = folder.join("slurm/slurm_version.h");
    println!("cargo::rerun-if-env-changed=SLURM_INCLUDE_DIR");
    println!("cargo::rerun-if-changed={}", header.display());
    let text = std::fs::read_to_string(&header).unwrap_or_default();
    let hexadecimal = text.lines().find_map(|line| line.strip_prefix("#define SLURM_VERSION_NUMBER 0x"));
    let version = hexadecimal.and_then(|digits| u32::from_str_radix(digits.trim(), 16).ok()).unwrap_or_else(|| {
        // Checking and testing the workspace must work on machines without Slurm.
        let level = if env::var("PROFILE").is_ok_and(|profile| profile == "release") { "error" } else { "warning" };
        let header = header.display();
        println!("cargo::{level}=no Slurm will load this plugin: {header} gives no version; set SLURM_INCLUDE_DIR");
        0
    });
    println!("cargo::rustc-env=SLURM_VERSION_NUMBER={version}");
}
