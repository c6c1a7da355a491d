import { useQuery } from '@tanstack/react-query'
import type { CSSProperties, ReactNode } from 'react'
import type { Box, DocumentLink, PageOutline } from '#api'
import { Refusal } from '../../parts/states'
import { pictureQuery } from './queries'
import type { Mark } from './viewer'
import type { Word } from './words'

interface Props {
  document: DocumentLink
  index: number
  page: PageOutline
  words: readonly Word[]
  chosen: ReadonlySet<number>
  marks: readonly Mark[]
  lit: Mark | undefined
}

/** A page as it looks, turned upright, with its words and its marks laid over it. */
export function PagePicture({ document, index, page, words, chosen, marks, lit }: Props): ReactNode {
  const { data: image, error } = useQuery(pictureQuery(document, index))
  if (error) return <Refusal error={error} />

  const turns = Math.round((page.ocr?.rotation ?? 0) / 90) % 4
  const { width, height } = image ?? page
  const ratio = width && height ? width / height : Math.SQRT1_2
  const at = (box: Box): CSSProperties => {
    const [left, top, right, bottom] = turned(box, turns)
    return {
      left: `${left * 100}%`,
      top: `${top * 100}%`,
      width: `${(right - left) * 100}%`,
      height: `${(bottom - top) * 100}%`,
    }
  }
  return (
    <div className="leaf" style={{ aspectRatio: turns % 2 ? 1 / ratio : ratio }}>
      {image && (
        <img
          src={image.src}
          alt={`Page ${page.number} of ${page.part ?? document.name}`}
          draggable={false}
          style={{ width: `${turns % 2 ? ratio * 100 : 100}%`, rotate: `${turns * 90}deg` }}
        />
      )}
      {marks.map(
        ({ key, tone, place: { box } }) =>
          box && key !== lit?.key && <span key={key} className={`mark ${tone}`} style={at(box)} />,
      )}
      {words.map(
        ({ index: own, box, text }) =>
          box && (
            <span
              key={own}
              className={chosen.has(own) ? 'word chosen' : 'word'}
              data-word={own}
              title={text}
              style={at(box)}
            />
          ),
      )}
      {lit?.place.box && <span className={`mark lit ${lit.tone}`} style={at(lit.place.box)} />}
    </div>
  )
}

/** By quarters, clockwise. */
function turned(box: Box, turns: number): Box {
  const [left, top, right, bottom] = box
  return turns <= 0 ? box : turned([1 - bottom, left, 1 - top, right], turns - 1)
}
