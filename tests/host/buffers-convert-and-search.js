const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.name} ${error.code}`;
  }
};

for (const encoding of ["utf8", "UTF-16LE", "latin1", "ascii", "hex", "base64", "base64url"]) {
  const text = Buffer.from("aé€😀?>").toString(encoding);
  console.log(encoding, JSON.stringify(text), Buffer.from(text, encoding), Buffer.byteLength(text, encoding));
}
console.log(
  ["YQ", "YW I\n=YQ==", "-_+/", "Y", "YR=="].map((text) => Buffer.from(text, "base64")),
  Buffer.from("1ag2", "hex"),
);
console.log(
  Buffer.from([0xe2, 0x82, 0x41, 0xff, 0xed, 0xa0, 0x80]).toString(),
  Buffer.from("\ufeffa").toString().length,
);

const buffer = Buffer.alloc(8, "abc");
console.log(
  buffer,
  buffer.write("é€€€", 1),
  buffer,
  buffer.slice(1, 3) instanceof Buffer,
  buffer.toString("utf8", -1, 3),
  JSON.stringify(buffer.subarray(7)),
);
console.log(
  buffer.indexOf("€"),
  buffer.lastIndexOf("€"),
  buffer.indexOf(0x61, 1),
  buffer.includes(Buffer.from("é")),
  buffer.indexOf("", 99),
  buffer.indexOf("€", -5),
);
console.log(
  Buffer.concat([buffer, Buffer.of(1)], 3),
  buffer.copy(Buffer.alloc(4), 1, 2),
  Buffer.compare(buffer, Buffer.of(98)),
  buffer.equals(Buffer.from(buffer)),
);
console.log(
  buffer.fill(0).writeUInt32BE(0xdeadbeef),
  buffer.readInt32BE(),
  buffer.readUint16LE(1),
  buffer.readIntBE(0, 3),
  buffer.readUInt8(3),
  buffer.readBigUInt64BE(),
);
console.log(
  buffer.writeDoubleLE(1.5),
  buffer.readDoubleLE(),
  buffer.swap32(),
  buffer.writeIntLE(-2, 0, 5),
  buffer,
  buffer.map((byte) => byte + 1),
);
console.log(
  [
    () => buffer.readInt32LE(5),
    () => buffer.writeUInt8(256),
    () => Buffer.alloc(-1),
    () => Buffer.from(1),
    () => buffer.toString("x"),
    () => Buffer.concat([1]),
  ].map(attempt),
);

const shared = new ArrayBuffer(4);
Buffer.from(shared, 1, 2).fill(7);
console.log(
  new Uint8Array(shared),
  Buffer.from({ length: 1, 0: 257 }),
  Buffer.isBuffer(new Uint8Array()),
  Buffer.from(new Uint16Array([258])),
);

const { StringDecoder } = require("string_decoder");
for (const encoding of ["utf8", "utf16le", "base64"]) {
  const decoder = new StringDecoder(encoding);
  console.log(
    [...Buffer.from("a€😀", encoding === "base64" ? "utf8" : encoding)]
      .map((byte) => decoder.write(Buffer.of(byte)))
      .join("") + decoder.end(),
  );
}
