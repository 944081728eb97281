console.log("starting");
console.log("started");
