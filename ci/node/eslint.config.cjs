const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { files: ["reports/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["reports/**"], languageOptions: { globals: globals.node } },
];
