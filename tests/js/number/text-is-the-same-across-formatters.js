const texts = ['0.000001', '1e-7', '0.00009999', '0.0001', '0.1', '-1.5', '2147483648', '-2147483648', '-1', '10',
  '999999999999999.9', '999999999999999', '1000000000000000', '100000000000000000000', '1e+21', '0.30000000000000004'];
for (const text of texts) {
  assertEqual(String(Number(text)), text);
  assertEqual(JSON.stringify(Number(text)), text);
}
assertEqual(String(-0), '0');
