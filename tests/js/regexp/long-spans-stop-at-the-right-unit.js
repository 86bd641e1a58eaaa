// Machine code hands the rest of a long span to a vectorized search if few units can end it.
for (let round = 0; round < 3; round++) {
  for (const length of [0, 1, 23, 24, 25, 26, 100, 2000]) {
    const run = 'a'.repeat(length);
    for (const stop of ['', '"', '\\', '\n']) assertEqual(/^[^"\\\n]*/.exec(`${run}${stop}${stop}`)[0], run);
    assertEqual(/(.*)b/.exec(`${run}ba\r${run}b`)[1], run);
    assertEqual(/<([^]*?)\*\//.exec(`<${run}*${run}*/*/`)[1], `${run}*${run}`);
    assertEqual(/^[^"]{25,}"/.test(`${run}"`), length >= 25);
  }
}
