import { Stock, Unit } from "./stock";

export async function main(): Promise<string[]> {
  const stock = new Stock().on("emptied", (name) => console.log(`No more ${name}`));
  stock.change("café", await Promise.resolve(250), Unit.Gram);
  return Array.from(stock, ({ name, count, unit }) => `${name}: ${count} ${Unit[unit]}`);
}
