const COUNT = 1_000_000;
let list = null, forward = '', backward = '';
for (let i = 0; i < COUNT; i++) {
  list = { next: list };
  forward += 'ab';
  backward = 'ab' + backward;
}
assert(forward === backward);
let count = 0;
for (; list; list = list.next) count++;
assertEqual(count, COUNT);
