//! Has the binary export Node-API's functions, which addons look up in it.
//!
//! Only those: the dynamic symbol table then gains a few kilobytes and no relocations, so starting costs no more.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let option = match (target("FAMILY").as_str(), target("VENDOR").as_str()) {
        ("unix", "apple") => "-exported_symbol,_",
        ("unix", _) => "--export-dynamic-symbol=",
        _ => return,
    };
    for pattern in ["napi_*", "node_api_*"] {
        println!("cargo::rustc-link-arg-bins=-Wl,{option}{pattern}");
    }
}
