import { Emitter } from "./events";

export enum Unit {
  Piece,
  Gram,
}

export interface Item {
  readonly name: string;
  unit: Unit;
  count: number;
}

export class Stock extends Emitter<{ changed: Item; emptied: string }> {
  private readonly items = new Map<string, Item>();

  change(name: string, by: number, unit = Unit.Piece): void {
    const item = this.items.get(name) ?? { name, unit, count: 0 };
    item.count += by;
    this.items.set(name, item);
    if (item.count > 0) this.emit("changed", item);
    else this.emit("emptied", name);
  }

  *[Symbol.iterator](): Generator<Readonly<Item>> {
    yield* this.items.values();
  }
}
