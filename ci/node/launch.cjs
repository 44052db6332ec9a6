// Starts the browser that CHROMIUM names.
const { chromium } = require("playwright-core");

// No name resolves, so neither the page nor the browser itself can reach out.
const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];

exports.launch = () => chromium.launch({ executablePath: process.env.CHROMIUM, args });
