// Imported on first use, since it loads libraries.
export { Field } from './field.js'
export { type Finding, find } from './finder/find.js'
export { type Example, keyOf, type Learned, LearnedSchema, learn } from './finder/learn.js'
export { confidenceOf, ground, rounded } from './ground.js'
export { matchesOf } from './match/index.js'
export { readWords } from './match/read-words.js'
export { findText } from './match/text.js'
export { Source, type Span } from './source.js'
