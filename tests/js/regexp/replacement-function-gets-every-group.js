for (const count of [0, 13, 14, 200]) {
  const text = "a".repeat(count);
  text.replace(new RegExp("(a)".repeat(count)), (...received) => {
    assertEqual(received, [text, ...text, 0, text]);
  });
}
assertEqual("b".replace(/(?<x>a)|(?<x>b)/, (...received) => received.at(-1).x + "!"), "b!");
assertEqual("ab".replace(/(?<x>a)/, "$<x>$<y>$2$01$10$<"), "a$2aa0$<b");
