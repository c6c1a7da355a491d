let depth = 0

/**
 * Makes one of Slotwise's own types or agents without checking its fields or exporting its schemas. Every import of the
 * package would pay for that, so a test does it.
 */
export function builtIn<Definition>(define: () => Definition): Definition {
  depth++
  try {
    return define()
  } finally {
    depth--
  }
}

export const isBuiltIn = (): boolean => depth > 0
