async function drain(list) {
  await list;
  while (list.length > 1) list.pop();
  return list[0];
}
(async () => {
  const kept = { total: 0 };
  for (let i = 0; i < 1500; i++) kept.total += await drain(new Array(i % 50 === 0 ? 3000 : 3).fill(1));
  assertEqual(kept.total, 1500);
})();
