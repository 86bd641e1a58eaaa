const set = new Set(Array.from({ length: 200 }, (_, i) => i));
const values = set.values();
assertEqual(values.next().value, 0);
for (let i = 0; i < 198; i++) set.delete(i);
assertEqual(values.next().value, 198);
set.clear();
set.add("late");
assertEqual([...values], ["late"]);
set.add("too late");
assertEqual(values.next().done, true);

const original = new Map([[-0, "zero"], [NaN, "nan"], [1n << 70n, "big"]]);
const copy = new Map(original);
original.clear();
assertEqual([copy.get(0), copy.get(0 / 0), copy.get(2n ** 70n), [...copy.keys()][0]], ["zero", "nan", "big", 0]);
