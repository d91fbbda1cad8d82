import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import { type ComponentChild, h } from "preact";

const grammars = { bash, c, diff, go, ini, java, json, python, rust, sql, typescript, xml, yaml };
const lowlight = createLowlight(grammars);
lowlight.registerAlias({ typescript: ["js", "jsx", "javascript"], c: ["cpp"], bash: ["shell"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export function highlight(code: string, language: string): ComponentChild[] | undefined {
  if (lowlight.registered(language)) return lowlight.highlight(language, code).children.map(render);
}

function render(node: Node): ComponentChild {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  const names = node.properties.className as string[];
  return h("span", { class: names.join(" ") }, node.children.map(render));
}
