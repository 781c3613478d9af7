import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv*/", "dist/", "runs/", "**/exported/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names and file contents must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["app/**/lib/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: ["app/**/{page,hosting}/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["app/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
