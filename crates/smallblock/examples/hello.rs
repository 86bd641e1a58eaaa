//! The least that runs a script.

fn main() -> smallblock::Result<()> {
    let context = smallblock::Context::new();
    println!("{}", context.eval::<String>("'Hello, ' + 'World!'")?);
    Ok(())
}
