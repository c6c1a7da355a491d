#!/usr/bin/env node
import Module from 'node:module'

// From Node 22.8. It keeps the compiled form of what is loaded after it, so the rest is imported late.
if ('enableCompileCache' in Module && typeof Module.enableCompileCache === 'function') Module.enableCompileCache()
import('./start.js').then(({ start }) => start())
