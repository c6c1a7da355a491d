description: Turns a folder of invoices into a workbook
inputs:
  documents: document/any[]
steps:
  read:
    agent: invoice-reader
    each: inputs.documents
    in: { document: item }
    onError: collect # a bad file, or one that you reject, does not stop the rest
    gate: { confidence: 0.7, onFail: review }
outputs:
  invoices: { ref: read.invoice, type: document/xlsx }
  unread: read.failures
