// message: `job.id` is polymorphic: it saw 2 shapes of which some are dictionaries
// advice: delete none of their properties
const jobs = [1, 2].map((id) => ({ owner: 'me', id })); // made
delete jobs[1].owner; // made
// fix: jobs[1].owner = undefined;
for (const job of jobs) console.log(job.id); // here
