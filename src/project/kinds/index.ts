export { attachToProject, entryOfKind } from './entries.js'
