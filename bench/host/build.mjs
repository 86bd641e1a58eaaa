// Writes the programs and their inputs to the folder that is the argument.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MODULES = 1000;
const [here, out] = [import.meta.dirname, process.argv[2]];

cpSync(join(here, "programs"), out, { recursive: true });
cpSync(join(here, "project"), join(out, "project"), { recursive: true });
symlinkSync(join(here, "node_modules"), join(out, "node_modules"));
writeFileSync(join(out, "100mb.txt"), Buffer.alloc(1e8, "a line of text, twenty-nine.\n"));

// A tree in which each module loads two others.
mkdirSync(join(out, "modules"));
for (let index = 0; index < MODULES; index++) {
  const children = [2 * index + 1, 2 * index + 2].filter((child) => child < MODULES);
  const body = `function sum() {\n  return ${[index, ...children.map((child) => `m${child}.sum()`)].join(" + ")};\n}\n`;
  const requires = children.map((child) => `const m${child} = require("./${child}");\n`).join("");
  const imports = children.map((child) => `import * as m${child} from "./${child}.mjs";\n`).join("");
  writeFileSync(join(out, `modules/${index}.js`), `${requires}${body}exports.sum = sum;\n`);
  writeFileSync(join(out, `modules/${index}.mjs`), `${imports}export ${body}`);
}

const headers = join(here, "node_modules/node-api-headers/include");
const linking = process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : [];
execFileSync("cc", [
  "-O2",
  "-shared",
  "-fPIC",
  ...linking,
  "-I",
  headers,
  join(here, "add.c"),
  "-o",
  join(out, "add.node"),
]);
