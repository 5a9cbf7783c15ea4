import { readFileSync } from "node:fs";
import { checkReplays } from "./checks.js";

const read = (name) => readFileSync(`${process.argv[2]}/${name}`);
console.log(await checkReplays(read("recording"), read("film")));
