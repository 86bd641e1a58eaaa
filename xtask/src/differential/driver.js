// Runs the `programs` that are defined before this, and prints a line for each. A realm gets the `prelude`, and then serves
// `programsPerRealm` of them.

/** @returns {(source: string) => unknown} */
function newRealm() {
  if (typeof $262 === "object") return (programs.length > programsPerRealm ? $262.createRealm() : $262).evalScript;
  const vm = require("node:vm"), context = vm.createContext();
  return (source) => vm.runInContext(source, context);
}

globalThis.process?.on("unhandledRejection", () => {});
/** @type {(source: string) => unknown} */
let evaluate;
for (const [index, program] of programs.entries()) {
  if (index % programsPerRealm === 0) (evaluate = newRealm())(prelude);
  const transcript = String(evaluate(program));
  let digest = 0;
  for (let i = 0; i < transcript.length; i++) digest = (Math.imul(digest, 31) + transcript.charCodeAt(i)) | 0;
  console.log(programs.length > 1 ? digest : transcript.replaceAll("| ", "\n"));
}
