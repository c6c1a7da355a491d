import { Parser } from 'htmlparser2'
import { LIMITS } from '../../base/index.js'

export interface XmlName {
  /** With its prefix. */
  written: string
  /** With the address of its namespace in place of a prefix. */
  name: string
}

export interface XmlElement extends XmlName {
  attributes: (XmlName & { text: string })[]
  text: string
  children: XmlElement[]
}

export interface XmlDocument {
  /** An element without a name, which holds the root. */
  top: XmlElement
  /** The first element that lacks its end tag. */
  unclosed: string | undefined
}

/** By prefix. An element that declares none shares its parent's. */
interface Namespaces {
  own: ReadonlyMap<string, string>
  outer?: Namespaces | undefined
}

const DECLARATION = /^xmlns(:|$)/

export function parseXml(xml: string): XmlDocument {
  const top: XmlElement = { written: '', name: '', attributes: [], text: '', children: [] }
  const open: { element: XmlElement; namespaces?: Namespaces | undefined; isEmptyTag?: boolean }[] = [{ element: top }]
  let unclosed: string | undefined
  const parser: Parser = new Parser(
    {
      onopentag(tag, attributes) {
        const parent = open.length <= LIMITS.nesting ? open.at(-1) : undefined
        const namespaces = declaredIn(attributes, parent?.namespaces)
        const element: XmlElement = {
          ...resolved(tag, namespaces),
          attributes: Object.entries(attributes)
            .filter(([key]) => !DECLARATION.test(key))
            // The default namespace is for elements alone.
            .map(([key, text]) => ({ ...resolved(key, key.includes(':') ? namespaces : undefined), text })),
          text: '',
          children: [],
        }
        parent?.element.children.push(element)
        open.push({ element, namespaces, isEmptyTag: xml[parser.endIndex - 1] === '/' })
      },
      ontext(text) {
        const innermost = open.at(-1)
        if (innermost) innermost.element.text += text
      },
      onclosetag(tag, isImplied) {
        if (!open.pop()?.isEmptyTag && isImplied) unclosed ??= tag
      },
    },
    { xmlMode: true },
  )
  parser.end(xml)
  return { top, unclosed }
}

function declaredIn(attributes: Record<string, string>, outer: Namespaces | undefined): Namespaces | undefined {
  const declarations = Object.entries(attributes).filter(([key]) => DECLARATION.test(key))
  const own = new Map(declarations.map(([key, address]) => [key.replace(DECLARATION, ''), address]))
  return own.size > 0 ? { own, outer } : outer
}

function resolved(written: string, namespaces: Namespaces | undefined): XmlName {
  const colon = written.indexOf(':')
  const prefix = written.slice(0, Math.max(colon, 0))
  let scope = namespaces
  while (scope && !scope.own.has(prefix)) scope = scope.outer
  const address = scope?.own.get(prefix)
  return { written, name: address ? `${address}:${written.slice(colon + 1)}` : written }
}
