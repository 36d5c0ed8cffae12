import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default [
  // Its names are used by the report's page, and exported by vite.config.js.
  { ignores: ["dist", "src/report.js"] },
  js.configs.recommended,
  ...ts.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["src/**/*.{ts,tsx}"] })),
  { files: ["src/**/*.{ts,tsx}"], languageOptions: { parserOptions: { projectService: true } } },
  // A test runs in Node, and sends functions to the browser.
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { rules: { eqeqeq: "error", "max-lines": ["error", 400] } },
];
