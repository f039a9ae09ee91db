format: 1
description: A jury of three judges that needs no key, and a panel that puts one question to three models.

models:
  judge: local
  luna: openai:gpt-6-luna
  haiku: anthropic:claude-haiku-5-5
  sol: openai:gpt-6.2-sol

graphs:
  jury:
    description: Two of three jurors must agree that a reply apologises.
    nodes:
      about:
        type: comment
        text: The jurors are the judge role and two graphs. Add models in the node's settings. A tie is an error.
        width: 440
      output: {type: input, kind: object}
      reply: {type: field, in: {from: output}}
      jury:
        type: crosscheck
        mode: jury
        models: [judge]
        agents: [says sorry, owns the fault]
        expectation: The reply apologises.
        in: {output: reply}
      apologises:
        type: output
        in: {value: jury}

  says sorry:
    description: A juror that looks for a word of apology.
    nodes:
      about:
        type: comment
        text: A juror gets what is judged as "output". Its first Output is its vote.
        width: 440
      output: {type: input, kind: string}
      words:
        type: regex
        pattern: (?i)sorry|apolog
        in: {text: output}
      vote: {type: output, in: {value: words}}

  owns the fault:
    description: A juror that looks for an admission.
    nodes:
      about:
        type: comment
        text: This juror is stricter, and the other two can outvote it.
        width: 440
      output: {type: input, kind: string}
      words:
        type: regex
        pattern: (?i)our (mistake|fault|error)
        in: {text: output}
      vote: {type: output, in: {value: words}}

suites:
  apologies:
    description: Replies to a late delivery. One makes no apology.
    validator: jury
    cases:
      - id: unanimous
        output: We are sorry that your parcel is late. It was our mistake.
      - id: two-to-one
        output: I apologise for the delay. Your parcel arrives tomorrow.
      - id: no-apology
        output: Your parcel arrives tomorrow.

panels:
  three models:
    type: crosscheck
    models: [luna, haiku, sol]
    sample:
      prompt: A jacket costs $80 after a discount of 20%. How much did it cost before?

layout:
  jury:
    about: [0, -140]
    output: [0, 0]
    reply: [230, 0]
    jury: [460, 0]
    apologises: [720, 0]
  says sorry:
    about: [0, -140]
    output: [0, 0]
    words: [250, 0]
    vote: [500, 0]
  owns the fault:
    about: [0, -140]
    output: [0, 0]
    words: [250, 0]
    vote: [500, 0]
