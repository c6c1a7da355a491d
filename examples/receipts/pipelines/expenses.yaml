description: Reads receipts, and has a person look at those that the gate does not vouch for
inputs: { photos: "image/jpeg[]" }
steps:
  read:
    agent: receipt-reader
    each: inputs.photos
    in: { document: item }
    onError: collect
    gate: { risk: 0.2, onFail: review }
outputs:
  receipts: read.receipt
  unread: read.failures
