// message: `delete session.token` put 50 objects in dictionary mode, by deleting `token`
// advice: Assign `undefined` instead of deleting
for (let id = 0; id < 50; id++) {
  const session = { token: 'secret', id }; // made
  delete session.token; // here
  // fix: session.token = undefined;
  console.log(JSON.stringify(session));
}
