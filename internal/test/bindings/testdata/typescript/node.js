import { check } from "./checks.js";

console.log(await check(process.argv[2], {}));
