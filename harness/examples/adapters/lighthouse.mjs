// Adapter for the ARD validator in Lighthouse. It needs no browser.
//
// Put this file where `npm install lighthouse` was run, then:
//   ard-conformance parser --spec 0.91-kind -- node lighthouse.mjs
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

import { ConformanceTester } from "lighthouse/third-party/ard/ard.js";

const HELLO = {
  protocol: 1,
  name: "lighthouse",
  version: createRequire(import.meta.url)("lighthouse/package.json").version,
  role: "validator",
  operations: ["manifest"],
};

/** @param {Buffer} input */
function manifest(input) {
  // The library takes text, so a fault in the encoding would never reach it.
  if (!isUtf8(input)) return { verdict: "unsupported", message: "Lighthouse takes decoded text" };
  const tester = new ConformanceTester();
  tester.validate_manifest(input.toString(), "manifest");
  const message = tester.errors.map((error) => error.message).join("; ");
  return { verdict: tester.errors.length ? "invalid" : "valid", message };
}

/** @param {{ op: string, seq: number, input: string }} request */
function answer({ op, seq, input }) {
  if (op === "hello") return HELLO;
  try {
    return { seq, ...manifest(Buffer.from(input, "base64")) };
  } catch (error) {
    // The library rejects by listing errors, so whatever it throws is a crash.
    return { seq, error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(answer(JSON.parse(line))));
}
