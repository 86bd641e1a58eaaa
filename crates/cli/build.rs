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

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    export_node_api();
    spare_the_dynamic_loader();
}
