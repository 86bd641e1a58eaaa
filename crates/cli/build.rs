//! Tells the linker what the binary needs in order to load addons, and to start quickly.

fn target(key: &str) -> String {
    std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default()
}

/// Addons look these functions up in the binary. With only these, the dynamic symbol table gains a few kilobytes and no
/// relocations, so starting costs no more.
fn export_node_api() {
    let option = match (target("FAMILY").as_str(), target("VENDOR").as_str()) {
        ("unix", "apple") => "-exported_symbol,_",
        ("unix", _) => "--export-dynamic-symbol=",
        _ => return,
    };
    for pattern in ["napi_*", "node_api_*"] {
        println!("cargo::rustc-link-arg-bins=-Wl,{option}{pattern}");
    }
}

fn spare_the_dynamic_loader() {
    if target("OS") != "linux" || target("ENV") != "gnu" || target("FEATURE").contains("crt-static") {
        return;
    }
    // The tables of builtins and of locale data hold tens of thousands of pointers, and adjusting them would take a quarter
    // of start-up. The price is that the binary's own address is not random.
    println!("cargo::rerun-if-env-changed=SMALLBLOCK_PIE");
    if std::env::var_os("SMALLBLOCK_PIE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // With the unwinder linked in, there is one library fewer to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
}

/// `startup.ld` puts the functions that every run needs on a few pages. Some linkers that users choose cannot read it.
fn gather_startup_code() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let has_own_linker = !variable("RUSTC_LINKER").is_empty() || variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && variable("PROFILE") == "release" && !has_own_linker {
        println!("cargo::rerun-if-changed=startup.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", variable("CARGO_MANIFEST_DIR"));
    }
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    export_node_api();
    spare_the_dynamic_loader();
    gather_startup_code();
}
