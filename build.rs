//! Compiles `proto/` with a parser written in Rust, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    // These are embedded, and cargo would not notice a file added to them.
    println!("cargo::rerun-if-changed=zones/demo");
    println!("cargo::rerun-if-changed=zones/starter");
    println!("cargo::rerun-if-changed=src/web");
    println!("cargo::rerun-if-changed=sdk/godot/addons");
    println!("cargo::rerun-if-changed=sdk/godot/sample");
    println!("cargo::rerun-if-changed=sdk/typescript/src");
    println!("cargo::rerun-if-changed=src/script/standard_modules");
    let native = protox::Compiler::new(["proto"])?.open_file("native.proto")?.encode_file_descriptor_set();
    std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("native.descriptors"), native)?;
    let descriptors = protox::compile(["native.proto", "store.proto"], ["proto"])?;
    let mut json = pbjson_build::Builder::new();
    descriptors.file.iter().for_each(|file| _ = json.register_file_descriptor(file.clone()));
    json.btree_map(["."]).ignore_unknown_fields().build(&[".marchland.v1"])?;
    // The protocol grows by fields and variants, which must not break programs that use the library.
    prost_build::Config::new()
        .btree_map(["."])
        .type_attribute(".marchland.v1", "#[non_exhaustive]")
        .compile_fds(descriptors)?;
    Ok(())
}
