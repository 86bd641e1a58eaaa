// Comes before each family. A case takes a size, makes its data, and returns the operation to time.
// The operation counts the elements that came out right, so it must return (or resolve to) the size.
const cases = [];

function measure(name, prepare, sizes = [10, 100_000]) {
  for (const size of sizes) cases.push({ name: `${name} (${size})`, size, prepare });
}

// A cost that must not grow with the size. Quadratic behaviour shows as a gap between the two rows.
const cliff = (name, prepare) => measure(name, prepare, [1000, 100_000]);

const range = (n) => Array.from({ length: n }, (_, i) => i);
const shuffled = (n) => range(n).map((i) => (i * 7919) % n);
const words = (n) => range(n).map((i) => `key${i}`);
const records = (n) => words(n).map((name, id) => ({ id, name, score: id / 4 }));
const dictionary = (n) => Object.fromEntries(words(n).map((word, i) => [word, i]));

// Short enough that some round escapes every interruption.
const ROUND_MILLISECONDS = 2;

function nextTick() {
  const now = Date.now();
  while (Date.now() === now);
  return Date.now();
}

// Gives each case at least so many rounds and milliseconds.
// Prints `NAME: nanoseconds per element` for each case, from its best round, and `done` if every result was right.
async function runCases(rounds, milliseconds) {
  for (const { name, size, prepare } of cases) {
    const operation = prepare(size);
    const batch = Math.ceil(500 / size);
    let best = Infinity;
    const deadline = Date.now() + milliseconds;
    for (let round = 0; round < rounds || Date.now() < deadline; round++) {
      const start = nextTick();
      let elements = 0;
      do {
        for (let i = 0; i < batch; i++) {
          let count = operation();
          if (typeof count !== 'number') count = await count;
          if (count !== size) return console.log(`${name} counted ${count}`);
        }
        elements += batch * size;
      } while (Date.now() - start < ROUND_MILLISECONDS);
      best = Math.min(best, ((Date.now() - start) * 1e6) / elements);
    }
    console.log(`${name}: ${best.toFixed(3)}`);
  }
  console.log('done');
}
