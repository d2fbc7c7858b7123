root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2019, sourceType: module}
globals: {ResizeObserver: readonly}
rules:
  eqeqeq: error
  indent: [error, 2]
  max-len: [error, 120]
  max-lines-per-function: [error, 50]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single]
  require-atomic-updates: off # Each loop owns what it assigns.
  semi: error
  # Names and errors from a graph must stay text.
  no-eval: error
  no-restricted-properties: [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
