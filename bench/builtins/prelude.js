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

// The same pseudo-random integers below `limit` in every engine.
function random(n, limit = 2 ** 30) {
  let state = 12345;
  return range(n).map(() => (state = (state * 48271) % 0x7fffffff) % limit);
}

// Words of one to eight letters, with the frequent letters first.
function prose(n, letters = 'etaoinshrdlucmfwyp') {
  const draws = random(n * 8);
  const letter = (draw) => letters[Math.min(draw % letters.length, (draw >> 8) % letters.length)];
  return range(n).map((i) => draws.slice(i * 8, i * 8 + 1 + (draws[i] & 7)).map(letter).join(''));
}

// Short enough that some round escapes every interruption.
const ROUND_MILLISECONDS = 2;

// Gives each case at least so many rounds and milliseconds.
// Prints `NAME: nanoseconds per element` for each case, from its best round, and `done` if every result was right.
async function runCases(rounds, milliseconds) {
  for (const { name, size, prepare } of cases) {
    const operation = prepare(size);
    const batch = Math.ceil(500 / size);
    let best = Infinity;
    const deadline = performance.now() + milliseconds;
    for (let round = 0; round < rounds || performance.now() < deadline; round++) {
      const start = performance.now();
      let elements = 0;
      do {
        for (let i = 0; i < batch; i++) {
          let count = operation();
          if (typeof count !== 'number') count = await count;
          if (count !== size) return console.log(`${name} counted ${count}`);
        }
        elements += batch * size;
      } while (performance.now() - start < ROUND_MILLISECONDS);
      best = Math.min(best, ((performance.now() - start) * 1e6) / elements);
    }
    console.log(`${name}: ${best.toFixed(3)}`);
  }
  console.log('done');
}

// As `runCases`, for the very first run of one case. Only making its data comes before.
async function runCold(wanted) {
  const { name, size, prepare } = cases.find(({ name }) => name === wanted);
  const operation = prepare(size);
  // The first reading of the clock may load it.
  performance.now();
  const start = performance.now();
  let count = operation();
  if (typeof count !== 'number') count = await count;
  const elapsed = performance.now() - start;
  console.log(count === size ? `${name}: ${((elapsed * 1e6) / size).toFixed(3)}\ndone` : `${name} counted ${count}`);
}
