import { defineConfig, type Plugin } from "vite";

/** Tells the service worker what to keep for opening offline. A new list also makes it update. */
function shellList(): Plugin {
  return {
    name: "shell-list",
    enforce: "post",
    generateBundle(_, bundle) {
      const worker = bundle["sw.js"];
      if (worker?.type !== "chunk") throw new Error("The service worker was not built.");
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/index"));
      const shell = ["/", "/icon.svg", ...assets.map((name) => `/${name}`)];
      worker.code = worker.code.replaceAll("__SHELL__", JSON.stringify(shell));
    },
  };
}

export default defineConfig({
  plugins: [shellList()],
  build: {
    assetsInlineLimit: 0, // The content security policy allows no data: addresses.
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: { index: "index.html", sw: "src/sw.ts" },
      output: {
        entryFileNames: ({ name }) => (name === "sw" ? "sw.js" : "assets/[name]-[hash].js"),
      },
    },
  },
});
