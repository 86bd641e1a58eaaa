"use sloppy"; 'second'; ("no directive");
// Forms whose places the engine's tree does not keep. 😀 é
var a = (1), [b = ((2)), , ...c] = [,], { d, e: { f } = {}, "g": h, [(i)]: j, 1: k, ...l } = { ...(a), a, if: 0 };
\u0061.b.class?.[c]?.(d)?.e, (a?.b).c, (a.b)(), new (a())(b), new a, a`x${/}/g}y${`${(b)}`}\unicode`;
a = /=[/]/ / (b) / 2, (a) += (b) ** -(c)++, (a) ??= typeof void delete b.c, ([a, { b = 1 }] = c);
0x1_0n, 0b11n, 0xffff_ffff_ffff_ffff_ffffn, 1e21, 1e-7, 1e999, 017, .5, "\ud800\u{1F600}\0\"", null, true;
({ get a() {}, set "b"(c) {}, async *[d]() { yield* (e); yield; await f }, get() {}, async: 1, *async() {}, 2() { super.x } });
async (a, { b } = {}, ...c) => ({}), async a => { "use strict" }, (a = () => /x/) => (b), (function* named() { new.target })();
label: for (var m = (1), n; (m); (m)++) { continue label }
for ((a) in (b)) ; for (const [o] of p) break; for ({ a } of b) ; for (;;) debugger
if (a) function q() {} else do ; while ((a)) with (a) switch ((b)) { case (1): let r; default: }
try { throw (a) } catch ({ s = {} }) {} finally {} try {} catch {}
class T extends (U) { ; static; static static = (1); #p; get #q() { return #p in this.#p } 'constructor'() { super() }
  static async *[a]() { for await (using v of w) ; await using x = import("y", {}) } static { "not a directive" } get
  set() {} static constructor() {} }
<!-- a comment
