const path = require("path");
const url = require("url");

for (const text of [
  "",
  ".",
  "..",
  "/",
  "//",
  "//a",
  "a",
  "a/",
  "/a",
  "/a/b.c.d/",
  "a//b/../..",
  "../a/./.b",
  "/../a.",
  "a/..",
  "é/.x.y",
  "a//b",
]) {
  const results = ["normalize", "dirname", "basename", "extname", "isAbsolute", "parse"].map((name) =>
    path[name](text),
  );
  console.log(
    JSON.stringify([
      text,
      ...results,
      path.format(path.parse(text)),
      path.resolve("/r/s", text),
      path.join("x", text),
      path.relative("/a/c", `/${text}`),
    ]),
  );
}
console.log(
  path.basename("a/b.js", ".js"),
  path.basename("a/.js", ".js"),
  path.join(),
  path.format({ name: "a", ext: "b" }),
  path.posix === path,
);
console.log(
  url.pathToFileURL("/a b/é#?%\\\n/").href,
  url.fileURLToPath("file:///a%20b/%C3%A9"),
  url.domainToASCII("é.test"),
);
try {
  path.join(1);
} catch (error) {
  console.log(error.code, error.message);
}
