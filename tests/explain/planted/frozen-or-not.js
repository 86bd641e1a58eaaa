// message: `item.id` is polymorphic: it saw 2 shapes that differ in their attributes
// advice: Freeze, seal or define
const items = [{ id: 1 }, { id: 2 }]; // made
Object.freeze(items[1]); // made
// fix: items.forEach(Object.freeze);
for (const item of items) console.log(item.id); // here
