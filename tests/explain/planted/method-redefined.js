// message: `task.run` is megamorphic: what it had cached went out of date
// advice: Define `run` once
class Task {}
const task = new Task(), one = () => 1;
let total = 0;
for (let i = 0; i < 30; i++) {
  delete Task.prototype.run;
  // fix:
  Task.prototype.run = one;
  // fix: if (i === 0) Task.prototype.run = one;
  total += task.run(); // here
}
console.log(total);
