#!/usr/bin/env node
// Runs the binary for this platform, and ends as it does.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");

/** @type {Record<string, string>} */
const SYSTEMS = { darwin: "macos", win32: "windows" };
const platform = `${SYSTEMS[process.platform] ?? process.platform}-${process.arch}`;
const binary = join(__dirname, platform, "ard-conformance");

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// Ctrl-C reaches the child by itself, and a second one would end it before its reports are written.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("error", (error) => {
  console.error(`error: there is no ard-conformance that runs on ${platform}: ${error.message}`);
  process.exit(2);
});
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
