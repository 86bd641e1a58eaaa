const huge = "start" + "x".repeat(5e6);
for (const fail of [() => null[huge], () => BigInt(huge), () => "key" in huge]) {
  let message = "";
  try {
    fail();
  } catch (error) {
    message = error.message;
  }
  assert(message.includes("startxxx") && message.includes("x...") && message.length < 4e4, message.slice(0, 80));
}
