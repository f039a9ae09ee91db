# Checks for the order desk.
format: 1
models:
    judge: "openai:gpt-6-luna"   # the cheap one

graphs:
    # about exact
    exact:
        description: >
            Folded text,
            on two lines.
        nodes:
            # about output
            output: {type: input}  # beside output

            # about reply
            reply:
                type: field  # beside reply
                path: 'value'
                in: { from: output }
                # default: none

            # about verdict
            verdict:
                type: match
                words:
                - YES   # first word
                - NO
                -
                limits: [
                    1,  # low
                    2,  # high
                ]
                in:
                    text: reply.value
    empty:

suites:
    # about orders
    orders:
        target: recorded  # spelled out
        validator: exact
        cases:
        # about a
        - id: a
          output: |  # beside a
            two
            lines
          expected: NO
        - {id: b, output: 12:30, expected: 2024-01-02}  # beside b
    filed: {validator: exact, cases: orders.jsonl}

layout:
    exact:
        output: [0, 0]
        gone: [5, 5]
# The end.
