format: 1
description: Replies to "Where is my order?", checked exactly and by a judge.

models:
  judge: local

graphs:
  exact reply:
    description: Three checks that need no model.
    nodes:
      about:
        type: comment
        text: Each Output on the right is one check. Run the suite, then select a failed case to see which node failed it.
        width: 440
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
      about:
        type: comment
        text: A judge decides whether the reply says the same as the expected one, in any words. Choose its model in the toolbar.
        width: 440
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
    about: [0, -140]
    output: [0, 160]
    expectedOutput: [0, 0]
    reply: [250, 160]
    expected reply: [250, 0]
    same text: [500, 0]
    find shipped: [500, 160]
    find order number: [500, 320]
    equals expected: [750, 0]
    says shipped: [750, 160]
    has order number: [750, 320]
  judged reply:
    about: [0, -140]
    output: [0, 0]
    expectedOutput: [0, 160]
    reply: [250, 0]
    expected reply: [250, 160]
    judge: [500, 60]
    says the same: [750, 60]
