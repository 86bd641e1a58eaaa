// message: `node.size` is megamorphic: it saw at least 7 shapes of the classes `A`, `B`, `C` and 4 more
// advice: Use one class for these objects
class A { size = 1; } class B { size = 1; } class C { size = 1; } class D { size = 1; } // made
class E { size = 1; } class F { size = 1; } class G { size = 1; } class H { size = 1; } // made
const nodes = [new A(), new B(), new C(), new D(), new E(), new F(), new G(), new H()];
// fix: const nodes = Array.from({ length: 8 }, () => new A());
let total = 0;
for (const node of nodes) total += node.size; // here
console.log(total);
