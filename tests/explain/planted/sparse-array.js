// message: `names[500000] = 'last'` put 1 object in dictionary mode, by storing at index 500000
// advice: use a `Map` for scattered numbers
const names = [];
// fix: const names = new Map();
names[500000] = 'last'; // here
// fix: names.set(500000, 'last');
console.log(names[500000]);
// fix: console.log(names.get(500000));
