// Runs the `programs` that are defined before this, each after the `prelude`, and prints a line for each.

/** @returns {(source: string) => unknown} */
function newRealm() {
  if (typeof $262 === "object") return (programs.length > 1 ? $262.createRealm() : $262).evalScript;
  const vm = require("node:vm"), context = vm.createContext();
  return (source) => vm.runInContext(source, context);
}

globalThis.process?.on("unhandledRejection", () => {});
for (const program of programs) {
  const evaluate = newRealm();
  evaluate(prelude);
  const transcript = String(evaluate(program));
  let digest = 0;
  for (let i = 0; i < transcript.length; i++) digest = (Math.imul(digest, 31) + transcript.charCodeAt(i)) | 0;
  console.log(programs.length > 1 ? digest : transcript.replaceAll("| ", "\n"));
}
