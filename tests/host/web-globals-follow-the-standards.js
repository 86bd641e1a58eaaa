const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.name} ${error.code}`;
  }
};

const url = new URL("../ü x?a=1&a=2#h", "https://EXÄMPLE.test:443/p/q/");
console.log(url.href, url.origin, url.port, url.searchParams.getAll("a"), JSON.stringify(url));
(url.searchParams.set("a", "é &"),
  url.searchParams.append("b", 1),
  (url.port = "81"),
  (url.protocol = "http"),
  (url.hash = ""));
console.log(`${url}`);
url.search = "?z=1&y=2";
url.searchParams.sort();
console.log(url.search, [...url.searchParams.keys()], url.searchParams.size, url.searchParams.has("y", "3"));
console.log(
  attempt(() => new URL("nope")),
  URL.canParse("a:b"),
  URL.parse("/x"),
  `${new URLSearchParams({ a: "\ud800", b: [1, 2] })}`,
);
console.log(
  attempt(() => new URLSearchParams([["a"]])),
  Object.fromEntries(new URLSearchParams("?a+b=%zz%41&&c")),
);

const bytes = new TextEncoder().encode("a€😀\ud800");
console.log(bytes.join(), new TextEncoder().encodeInto("a€😀", new Uint8Array(6)));
const decoder = new TextDecoder();
console.log(
  [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join("|"),
  decoder.decode(Uint8Array.of(0xe2)),
);
console.log(
  new TextDecoder("latin1").encoding,
  new TextDecoder("shift_jis").decode(Uint8Array.of(0x93, 0xfa)),
  new TextDecoder("utf-16").decode(Uint8Array.of(255, 254, 65, 0)),
);
console.log(
  attempt(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255))),
  attempt(() => new TextDecoder("x")),
);
console.log(
  [false, true].map(
    (ignoreBOM) => new TextDecoder("utf-8", { ignoreBOM }).decode(Uint8Array.of(239, 187, 191, 65).buffer).length,
  ),
);
console.log(
  btoa("é!"),
  atob(" 6S\nE"),
  attempt(() => atob("a")),
  attempt(() => btoa("€")),
);

const buffer = new ArrayBuffer(4);
const original = {
  date: new Date(0),
  map: new Map([[{}, new Set([1n])]]),
  pattern: /a/g,
  holes: [, 1],
  views: [new Uint8Array(buffer, 1), new DataView(buffer)],
  instance: new (class A {
    a = 1;
  })(),
  boxed: Object("s"),
};
original.self = original;
const copy = structuredClone(original);
console.log(copy, copy.views[0].buffer === copy.views[1].buffer, copy.views[0].buffer === buffer);
const error = structuredClone(new RangeError("m", { cause: [1] }));
console.log(
  error instanceof RangeError,
  error.message,
  error.cause,
  structuredClone(buffer, { transfer: [buffer] }).byteLength,
  buffer.detached,
);
console.log(
  [() => {}, Symbol(), new WeakMap(), new Proxy({}, {}), Promise.resolve()].map((value) =>
    attempt(() => structuredClone(value)),
  ),
);

console.log(
  crypto.getRandomValues(new Uint32Array(8)).some(Boolean),
  attempt(() => crypto.getRandomValues(new Float32Array(1))),
);
console.log(
  attempt(() => crypto.getRandomValues(new Uint8Array(65537))),
  /^[\da-f]{8}-[\da-f]{4}-4/.test(crypto.randomUUID()),
);
console.log(performance.now() > 0, typeof performance.timeOrigin);
