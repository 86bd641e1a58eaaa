function target(a, b, c) {}
const bound = target.bind(null, 1);
const twice = target.bind(null).bind(null, 1, 2, 3, 4);
Object.defineProperties(target, { name: { value: 'renamed' }, length: { value: 9 } });
assertEqual(Reflect.ownKeys(bound).join(), 'length,name');
assertEqual(`${bound.name} ${bound.length}`, 'bound target 2');
assertEqual(`${twice.name} ${twice.length}`, 'bound bound target 0');
assertEqual(target.bind().name, 'bound renamed');
assertEqual(Math.max.bind(null, 1).length, 1);
assertEqual(function* () {}.bind().hasOwnProperty('prototype'), false);
