let count = 0;
for (let i = 0; i < 1e5; i++) setTimeout(() => ++count === 1e5 && console.log(count), i % 10);
