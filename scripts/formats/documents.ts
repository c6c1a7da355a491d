import { withVATResource } from 'slotwise/utils'
import { LayoutSchema } from '../../dist/formats.js'

export const Layout = withVATResource(LayoutSchema, { resourceType: 'vat:schema' })
