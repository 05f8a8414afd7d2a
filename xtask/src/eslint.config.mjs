import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["host/**", "tests/console/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "xtask/**", "host/assets/plugin/*/test/**"], languageOptions: { globals: globals.node } },
];
