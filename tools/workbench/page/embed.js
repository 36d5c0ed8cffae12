// Writes the built page as the C++ file that the first argument names, for ../page.hpp.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const entries = ["index.html", ...readdirSync("dist").map((name) => `dist/${name}`)].map((file) => {
  const bytes = readFileSync(file);
  return `      {"${basename(file)}", {"${bytes.toString("hex").replace(/../g, "\\x$&")}", ${bytes.length}}},\n`;
});

writeFileSync(
  process.argv[2],
  `#include "page.hpp"

std::span<const galvo::workbench::PageFile> galvo::workbench::page_files() {
  static constexpr PageFile files[] = {
${entries.join("")}  };
  return files;
}
`,
);
