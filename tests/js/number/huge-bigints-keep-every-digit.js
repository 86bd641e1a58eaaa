// These are large enough to be multiplied, divided, printed and parsed in pieces.
const power = 10n ** 100000n, other = 7n ** 110000n + 12345n;
assertEqual((power + 5n).toString(), "1" + "5".padStart(100000, "0"));
assertEqual((power - 1n).toString(), "9".repeat(100000));
assertEqual(BigInt("9".repeat(100000)), power - 1n);
assertEqual(BigInt(other.toString()), other);
const product = power * other;
assertEqual(product % 1000003n, ((power % 1000003n) * (other % 1000003n)) % 1000003n);
assertEqual([(product - 1n) / other, (product - 1n) % other, product / power], [power - 1n, other - 1n, other]);
