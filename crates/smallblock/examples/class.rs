//! A Rust struct as a class that holds a script's callbacks, and that the script extends.

use smallblock::{Context, Error, Function, HandleScope, Result, Traced, Tracer};

struct Account {
    balance: i64,
    watchers: Vec<Traced<Function>>,
}

#[smallblock::class]
impl Account {
    #[js(constructor)]
    fn new(balance: i64) -> Self {
        Self { balance, watchers: Vec::new() }
    }

    #[js(get)]
    fn balance(&self) -> i64 {
        self.balance
    }

    fn on_change(&mut self, watcher: Traced<Function>) {
        self.watchers.push(watcher);
    }

    fn withdraw(&mut self, scope: &mut HandleScope, amount: u32) -> Result<()> {
        if i64::from(amount) > self.balance {
            return Err(Error::range_error("Not enough money"));
        }
        self.balance -= i64::from(amount);
        self.watchers.iter().try_for_each(|watcher| watcher.get(scope)?.call(scope, (), (self.balance,)).map(drop))
    }

    #[js(trace)]
    fn trace(&self, tracer: &mut Tracer) {
        self.watchers.iter().for_each(|watcher| tracer.visit(watcher));
    }
}

fn main() -> Result<()> {
    let context = Context::new();
    context.set_function("print", |line: String| println!("{line}"))?;
    context.set_class::<Account>()?;
    context.eval(
        "class Wallet extends Account {
             empty() { this.withdraw(this.balance); }
         }
         const wallet = new Wallet(100);
         wallet.onChange((balance) => print('balance: ' + balance));
         wallet.withdraw(30);
         wallet.empty();
         try { wallet.withdraw(1); } catch (error) { print(error.message); }",
    )
}
