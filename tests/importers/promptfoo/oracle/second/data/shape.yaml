type: object
required: [id]
