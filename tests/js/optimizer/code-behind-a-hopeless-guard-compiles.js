// Each method is inlined as if its receiver were an array or a view, whose raw fields lie where this object has doubles.
const methods = ['Array.prototype.pop', 'Array.prototype.push', 'Array.prototype.at', 'DataView.prototype.getInt8'];
for (const method of methods) {
  const call = Function('x', `try { return ${method}.call({ a: -x, b: x / 3, c: -x, d: x / 7 }, 0); } catch { return 'thrown'; }`);
  const expected = call(2 ** 31);
  for (let i = 0; i < 1500; i++) assertEqual(call(2 ** 31), expected);
}
