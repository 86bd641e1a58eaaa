//! Passes a struct to a script's function, and reads a struct back.

use serde::{Deserialize, Serialize};
use smallblock::{Context, Function, Global, Result, Serde};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    product: &'static str,
    unit_cents: u32,
    quantity: u32,
}

#[derive(Deserialize)]
struct Quote {
    cents: u32,
    discounted: Vec<String>,
}

const RULE: &str = "(lines) => {
    const isBulk = (line) => line.quantity >= 10;
    const price = (line) => Math.round(line.unitCents * line.quantity * (isBulk(line) ? 0.9 : 1));
    return { cents: lines.reduce((sum, line) => sum + price(line), 0), discounted: lines.filter(isBulk).map((line) => line.product) };
}";

fn main() -> Result<()> {
    let context = Context::new();
    let rule: Global<Function> = context.eval(RULE)?;
    let order = [
        Line { product: "spark plug", unit_cents: 450, quantity: 16 },
        Line { product: "gasket", unit_cents: 1999, quantity: 1 },
    ];
    let Serde(Quote { cents, discounted }) =
        context.scope(|scope| rule.get(scope).call(scope, (), (Serde(&order),))?.to(scope))?;
    println!("{cents} cents, with a discount on {discounted:?}");
    Ok(())
}
