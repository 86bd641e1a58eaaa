// As `tsc -p project`. The compiler prints nothing for a correct project, so this counts what it wrote.
const fs = require("fs");

const [project, emitted] = [`${__dirname}/project`, `${__dirname}/project/out`];
fs.rmSync(emitted, { recursive: true, force: true });
process.on("exit", () =>
  console.log(`emitted ${fs.readdirSync(emitted).filter((name) => name.endsWith(".js")).length} files`),
);
process.argv.push("-p", project);
require("typescript/bin/tsc");
