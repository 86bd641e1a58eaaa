// Small integers take a path of their own. A string argument avoids it.
const values = [0, 1, -1, 13, 31, 59, 1000, -400, 275760, -271821, 1e8, 2 ** 31 - 1, -(2 ** 31)];
for (const field of ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
  for (const setter of [`set${field}`, `setUTC${field}`]) {
    for (const start of [0, -1, 1582934400000, 8.64e15, -8.64e15, NaN]) {
      for (const first of values) {
        for (const rest of [[], [undefined], [-first | 0], [2, first, 3]]) {
          assertEqual(new Date(start)[setter](first, ...rest), new Date(start)[setter](`${first}`, ...rest));
        }
      }
      assertEqual(new Date(start)[setter](), NaN);
    }
  }
}
assertEqual(new Date(-8.64e15).toISOString(), '-271821-04-20T00:00:00.000Z');
assertEqual(new Date(8.64e15).toISOString(), '+275760-09-13T00:00:00.000Z');

Date.prototype.valueOf = () => 7;
assertEqual(+new Date(1), 7);
