use smallblock::Context;

fn main() {
    Context::new().scope(|outer| Context::new().scope(|inner| std::mem::swap(outer, inner)));
}
