// message: `user.name` is polymorphic: it saw 2 shapes of which only some have `email`
// advice: Give every object `email` when it is made
function make(name, email) {
  const user = { name }; // made
  // fix: const user = { name, email: undefined };
  if (email) user.email = email; // made
  return user;
}
for (const user of [make('a'), make('b', 'c')]) console.log(user.name); // here
