format: 1
description: Replies to "Where is my order?", checked exactly and by a judge.

models:
  judge: openai:gpt-6-luna

graphs:
  exact reply:
    description: Three checks that need no model.
    nodes:
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      # A plain text in a case is found under `value`, which is the default path.
      reply:
        type: field
        in: {from: output}
      expected reply:
        type: field
        in: {from: expectedOutput}
      same text:
        type: compare
        in: {actual: reply, expected: expected reply}
      find shipped:
        type: contains
        part: shipped
        in: {text: reply}
      find order number:
        type: regex
        pattern: ORD-\d{6}
        in: {text: reply}
      equals expected:
        type: output
        in: {value: same text}
      says shipped:
        type: output
        in: {value: find shipped}
      has order number:
        type: output
        in: {value: find order number}

  judged reply:
    description: One Yes/No call a case.
    nodes:
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      reply:
        type: field
        in: {from: output}
      expected reply:
        type: field
        in: {from: expectedOutput}
      judge:
        type: yes_no
        expectation: The output says the same as the reference.
        in: {output: reply, reference: expected reply}
      says the same:
        type: output
        in: {value: judge}

suites:
  exact:
    validator: exact reply
    cases: orders.jsonl
  judged:
    validator: judged reply
    cases: orders.jsonl

layout:
  exact reply:
    output: [0, 130]
    expectedOutput: [0, 0]
    reply: [240, 130]
    expected reply: [240, 0]
    same text: [490, -20]
    find shipped: [490, 120]
    find order number: [490, 260]
    equals expected: [740, -20]
    says shipped: [740, 120]
    has order number: [740, 260]
