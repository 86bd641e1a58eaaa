// Uses two addons from npm, which are written in Rust. The argument is the folder that they are installed in.
const load = require("module").createRequire(`${process.argv[2]}/`);
const { crc32, crc32c } = load("@node-rs/crc32");
const { xxh32, xxh64, xxh3, Xxh32, Xxh64 } = load("@node-rs/xxhash");

const bytes = Uint8Array.from({ length: 1000 }, (_, index) => index * 7);
for (const input of ["", "hello, wörld 😀", Buffer.from("abc"), bytes.subarray(3)]) {
  console.log(crc32(input), crc32c(input, 5), xxh32(input, 1), xxh64(input, 2n), xxh3.xxh64(input), xxh3.xxh128(input));
}
console.log(new Xxh32(3).update("a").update(bytes).digest(), new Xxh64(2n ** 63n).update("a").digest());
console.log(xxh3.Xxh3.withSeed(9n).update("a").digest(), xxh3.Xxh3.withSecret(bytes.subarray(0, 192)).update("a").digest());

for (const misuse of [() => crc32(5), () => xxh64("a", 1), () => Xxh32.prototype.digest.call(new Xxh64())]) {
  try {
    misuse();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

let sum = 0;
for (let index = 0; index < 20000; index++) sum ^= new Xxh32(index).update("garbage").digest();
console.log(sum);
