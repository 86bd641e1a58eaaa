// Loads legacy.c twice, and then files that are not addons.
const [legacy, silent] = process.argv.slice(2);

console.log(require(legacy));
delete require.cache[legacy];
console.log(require(legacy));

for (const file of [silent, __filename]) {
  try {
    process.dlopen({ exports: {} }, file);
  } catch (error) {
    console.log(error.code, error.message.replace(file, "FILE"));
  }
}
