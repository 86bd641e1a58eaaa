// Bundles each driver in src/ into one self-contained classic script.
// Usage: node build.mjs OUTDIR
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

if (process.argv.length !== 3) {
  console.error('usage: node build.mjs OUTDIR');
  process.exit(2);
}
const root = dirname(fileURLToPath(import.meta.url));

// Libraries see these as undefined, so they take the same path on every engine.
const hostGlobals = `
  process Buffer global window self document navigator localStorage Deno Bun Intl WebAssembly
  TextEncoder TextDecoder URL atob btoa crypto performance structuredClone reportError
  setTimeout clearTimeout setInterval clearInterval setImmediate queueMicrotask
  AbortController MessageChannel Worker File`.trim().split(/\s+/);
const define = { 'process.env.NODE_ENV': '"production"' };
for (const name of hostGlobals) define[name] = define[`globalThis.${name}`] = 'undefined';
// Probed in ways that `define` cannot see, so removed when the script starts.
const prologue = 'delete globalThis.Buffer; delete Error.captureStackTrace;';

// Installed packages as input data:
//   import source from 'text:PACKAGE/FILE'       a string
//   import files from 'files:PACKAGE/DIR?REGEXP' { relative path: string }, sorted by path
const inputs = {
  name: 'inputs',
  setup(bundler) {
    const read = (...path) => readFileSync(join(root, 'node_modules', ...path), 'utf8');
    bundler.onResolve({ filter: /^(text|files):/ }, ({ path }) => {
      const colon = path.indexOf(':');
      return { namespace: path.slice(0, colon), path: path.slice(colon + 1) };
    });
    bundler.onLoad({ filter: /./, namespace: 'text' }, ({ path }) => ({ contents: read(path), loader: 'text' }));
    bundler.onLoad({ filter: /./, namespace: 'files' }, ({ path }) => {
      const [, dir, pattern] = path.match(/^(.*?)\?(.*)$/);
      const files = readdirSync(join(root, 'node_modules', dir), { recursive: true })
        .map((name) => name.replaceAll(sep, '/'))
        .filter((name) => new RegExp(pattern).test(name))
        .sort()
        .map((name) => [name, read(dir, name)]);
      return { contents: `export default ${JSON.stringify(Object.fromEntries(files))}` };
    });
  },
};

// Every src/*.mjs but util.mjs is a driver.
const drivers = readdirSync(join(root, 'src')).filter((name) => name.endsWith('.mjs') && name !== 'util.mjs');
await build({
  absWorkingDir: root,
  entryPoints: drivers.map((name) => `src/${name}`),
  outdir: resolve(process.argv[2]),
  bundle: true,
  format: 'iife',
  platform: 'browser',
  target: 'esnext',
  define,
  banner: { js: prologue },
  plugins: [inputs],
  logLevel: 'error',
});
