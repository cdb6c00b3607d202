//! Compiles `proto/` with a parser written in Rust, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    // The demo world is embedded, and cargo would not notice a file added to it.
    println!("cargo::rerun-if-changed=zones/demo");
    let descriptors = protox::compile(["native.proto", "store.proto"], ["proto"])?;
    // The protocol grows by fields and variants, which must not break programs that use the library.
    prost_build::Config::new()
        .btree_map(["."])
        .type_attribute(".marchland.v1", "#[non_exhaustive]")
        .compile_fds(descriptors)?;
    Ok(())
}
