// Checks one manifest file with the ARD validator in Lighthouse, and exits with 1 if it is invalid.
import { readFileSync } from "node:fs";

import { ConformanceTester } from "lighthouse/third-party/ard/ard.js";

const tester = new ConformanceTester();
tester.validate_manifest(readFileSync(process.argv[2], "utf8"), "manifest");
console.log(`${tester.errors.length} errors, ${tester.warnings.length} warnings`);
process.exitCode = tester.errors.length ? 1 : 0;
