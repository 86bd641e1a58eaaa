import fs, { promises, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import { once } from "node:events";

const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return error.syscall ? `${error.message} ${error.errno}` : error.code;
  }
};
const root = fs.mkdtempSync(`${tmpdir()}/files-`);
process.chdir(root);

console.log(
  fs.mkdirSync("a", { recursive: true }) !== undefined,
  fs.mkdirSync("a", { recursive: true }),
  fs.mkdirSync("a/é"),
);
fs.writeFileSync("a/é/x.txt", "one\n");
fs.appendFileSync(pathToFileURL("a/é/x.txt"), Buffer.from("twö\n"));
(fs.symlinkSync("é", "a/link"),
  fs.copyFileSync("a/link/x.txt", "b"),
  fs.copyFileSync("b", "b"),
  fs.renameSync("b", "c"),
  fs.chmodSync("c", 0o600),
  fs.utimesSync("c", 1, new Date(2500)));
console.log(
  readFileSync("c"),
  readFileSync("c", "utf8"),
  readFileSync(Buffer.from("c"), { encoding: "hex" }),
  fs.readlinkSync("a/link"),
);
const stats = fs.statSync("c");
console.log(
  stats.size,
  stats.mode.toString(8),
  stats.mtime,
  stats.isFile(),
  fs.lstatSync("a/link").isSymbolicLink(),
  fs.statSync("none", { throwIfNoEntry: false }),
);
console.log(
  fs.readdirSync("a"),
  fs.readdirSync("a", { withFileTypes: true }).map((entry) => entry.isDirectory()),
  fs.realpathSync("a/link").endsWith("/a/é"),
);

const fd = fs.openSync("c", "r+");
const buffer = Buffer.alloc(4);
console.log(
  fs.writeSync(fd, "ON"),
  fs.readSync(fd, buffer, 1, 2, null),
  fs.readSync(fd, buffer, { length: 1, position: 0 }),
  buffer,
  fs.fstatSync(fd).size,
);
(fs.ftruncateSync(fd, 3), fs.closeSync(fd));
fs.writeSync(1, "straight to the descriptor\n");

for (const work of [
  () => readFileSync("none"),
  () => fs.writeFileSync("c", "", { flag: "wx" }),
  () => fs.mkdirSync("a"),
  () => fs.rmdirSync("a"),
  () => fs.readdirSync("c"),
  () => fs.renameSync("none", "d"),
  () => fs.closeSync(fd),
  () => fs.accessSync("none"),
  () => fs.unlinkSync("none"),
  () => fs.statSync("a\0"),
  () => readFileSync({}),
  () => fs.writeFileSync("c", 1),
  () => fs.openSync("c", "q"),
  () => fs.readSync(0, buffer, 3, 2),
])
  console.log(attempt(work));

fs.readFile("none", (error) => console.log("callback", error.code));
console.log("before the callback", await promises.readFile("c", "latin1").then(() => "read"));
console.log(await promises.stat("none").catch((error) => error.code));
const handle = await promises.open("d", "w+");
console.log((await handle.write("abc")).bytesWritten, (await handle.stat()).size, await handle.close());

await once(fs.createReadStream("a/é/x.txt", { highWaterMark: 3 }).pipe(fs.createWriteStream("e")), "close");
for await (const chunk of fs.createReadStream("e", { encoding: "utf8", highWaterMark: 7 }))
  console.log(JSON.stringify(chunk));
console.log((await once(fs.createReadStream("none"), "error"))[0].code);

(fs.rmSync("none", { force: true }), fs.rmSync(root, { recursive: true }));
console.log(fs.existsSync(root), fs.existsSync(""));
