export const before = 1;
const { twice } = await import("./twice.mjs");
const after = twice(before);
console.log(after);
