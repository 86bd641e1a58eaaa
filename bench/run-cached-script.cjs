// As run-script.cjs, with V8's code cache. The first run makes the cache as it exits, so it holds every function that ran.
const fs = require('node:fs');
const vm = require('node:vm');

const [cache, file] = process.argv.slice(2);
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new vm.Script(fs.readFileSync(file, 'utf8'), { filename: file, cachedData });
if (script.cachedDataRejected) throw new Error(`V8 rejected ${cache}`);
if (!cachedData) process.on('exit', () => fs.writeFileSync(cache, script.createCachedData()));
script.runInThisContext();
