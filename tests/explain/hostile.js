// </script><script>document.title = 'broken'</script><!-- {{data}} {{script}}
const key = '<img src=x onerror="document.title = `broken`">';
function read(item) {
  return item.id + 1; // </script><b id="injected">
}
const odd = { id: 1 };
odd[key] = '\u001b[2J';
for (let i = 0; i < 5000; i++) read(i & 1 ? odd : { id: i });
read({ id: '</script><i id=injected>', other: 0 });
