- description: first globbed file
  vars: {text: Yes}
  assert: [{type: contains, value: Yes}]
