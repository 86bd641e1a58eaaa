// Runs a file as a classic script in Node or Bun. As a module, its globals would become locals.
const file = process.argv[2];
require('node:vm').runInThisContext(require('node:fs').readFileSync(file, 'utf8'), { filename: file });
