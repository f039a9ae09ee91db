- description: second globbed file
  vars: {text: pears}
  assert: [{type: contains-any, value: [apples?, plums]}]
