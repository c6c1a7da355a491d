import { pipelineSchemas } from './definition.js'

export const { PipelineSchema } = pipelineSchemas()
