import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vite";

// The report's script is a plain one, so that a report needs no build. Here it becomes a module.
const reportScript = {
  name: "report-script",
  transform: (code, id) =>
    id.endsWith("/src/report.js") ? `import uPlot from "uplot";\n${code}\nexport { animate, showChart };` : null,
};

// The licence of each package that is in the bundle goes with it.
const licences = {
  name: "licences",
  generateBundle() {
    const folders = [...this.getModuleIds()].map((id) => /^\/.*\/node_modules\/((@[^/]+\/)?[^/]+)/.exec(id));
    const texts = folders.filter(Boolean).map(([folder, name]) => {
      const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
      return `${name}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
    });
    this.emitFile({ type: "asset", fileName: "licences.txt", source: [...new Set(texts)].sort().join("\n\n") });
  },
};

export default defineConfig({
  plugins: [reportScript, licences],
  logLevel: "warn",
  build: {
    target: "es2022",
    cssCodeSplit: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rollupOptions: {
      input: "src/main.tsx",
      output: { entryFileNames: "workbench.js", assetFileNames: "workbench[extname]" },
    },
  },
});
