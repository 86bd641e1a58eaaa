// message: `list` expected to iterate over the same kind of thing as before, got `Array {label}`
// advice: give arrays no named properties
function sum(list) {
  let total = 0;
  for (const item of list) total += item; // here
  return total;
}
for (let i = 0; i < 5000; i++) sum([i, 1]);
const last = [2, 3];
last.label = 'last';
// fix: const label = 'last';
console.log(sum(last));
