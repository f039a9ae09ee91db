format: 1
description: From a few labels to a validator that agrees with you, and a pass rate to quote. The cases are model-labelled.

graphs:
  support:
    nodes:
      about:
        type: comment
        text: This compares a shop's replies with its approved answers, and the threshold is a guess. Choose Trust › Label, then Trust › Calibrate, to see how good a guess it is.
        width: 440
    checks:
      right answer: {type: similarity, threshold: 0.75, ignore_case: true, ignore_order: true}
      private: {type: no_pii}

  weak check:
    nodes:
      about:
        type: comment
        text: This passes any reply that mentions a refund. Open Calibrate, then Mutate, on the suite "weak" to see what it misses.
        width: 440
      output: {type: input, kind: object}
      reply: {type: field, in: {from: output}}
      find refund: {type: contains, part: refund, in: {text: reply}}
      mentions refund: {type: output, in: {value: find refund}}

  good check:
    nodes:
      about:
        type: comment
        text: This checks the name and the amount, and that the reply confirms the refund and says no more.
        width: 440
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      reply: {type: field, in: {from: output}}
      name: {type: field, path: name, in: {from: expectedOutput}}
      amount: {type: field, path: amount, in: {from: expectedOutput}}
      find name: {type: contains, in: {text: reply, part: name}}
      find amount: {type: contains, in: {text: reply, part: amount}}
      find wording:
        type: regex
        pattern: ^(Hello|Thanks) \w+, your refund of \S+ (is on its way|was sent today)\.$
        in: {text: reply}
      right name: {type: output, in: {value: find name}}
      right amount: {type: output, in: {value: find amount}}
      confirms: {type: output, in: {value: find wording}}

suites:
  support:
    validator: support
    cases: trust-support.jsonl
  weak:
    validator: weak check
    min_kappa: 0.8
    cases: trust.jsonl
  good:
    validator: good check
    min_kappa: 0.8
    cases: trust.jsonl

layout:
  support:
    about: [0, -140]
    right answer: [0, 0]
    private: [280, 0]
  weak check:
    about: [0, -140]
    output: [0, 0]
    reply: [250, 0]
    find refund: [500, 0]
    mentions refund: [750, 0]
  good check:
    about: [0, -140]
    output: [0, 0]
    expectedOutput: [0, 240]
    reply: [250, 0]
    name: [250, 160]
    amount: [250, 320]
    find wording: [500, 0]
    find name: [500, 160]
    find amount: [500, 320]
    confirms: [750, 0]
    right name: [750, 160]
    right amount: [750, 320]
