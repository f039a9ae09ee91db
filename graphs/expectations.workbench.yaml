format: 1
description: Each expected property is a sentence, judged against the output property of the same name.

models:
  judge: local

graphs:
  every statement:
    description: Pairs output and expectedOutput by property.
    nodes:
      about:
        type: comment
        text: For Each runs "one statement" for every expected property. Open it to see the judge.
        width: 440
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      each property:
        type: for_each
        graph: one statement
        over: properties
        in: {output: output, expected: expectedOutput}
      statements hold:
        type: output
        in: {value: each property.all}

  one statement:
    description: One Yes/No call for one property.
    nodes:
      about:
        type: comment
        text: For Each supplies a property's value, its sentence and its name.
        width: 440
      output: {type: input}
      expected: {type: input, kind: string}
      name: {type: input, kind: string}
      judge:
        type: yes_no
        in: {output: output, expectation: expected, name: name}
      holds:
        type: output
        in: {value: judge}

suites:
  statements:
    description: Bookings taken from messages to a restaurant. One has the wrong number of guests.
    validator: every statement
    cases:
      - id: birthday
        input: Table for six on Friday at eight, please. It's my mother's birthday.
        output: {guests: 6, time: "20:00", note: Birthday of the guest's mother}
        expected:
          guests: There are six guests.
          time: The time is in the evening.
          note: The note mentions a birthday.
      - id: allergy
        input: Lunch for two at half past twelve. One of us can't eat peanuts.
        output: {guests: 2, time: "12:30", note: One guest has a peanut allergy}
        expected:
          guests: There are two guests.
          note: The note mentions peanuts.
      - id: forgot-the-caller
        input: I'm bringing three colleagues at seven.
        output: {guests: 3, time: "19:00", note: ""}
        expected:
          guests: There are four guests.
          time: The time is 19:00.

layout:
  every statement:
    about: [0, -140]
    output: [0, 0]
    expectedOutput: [0, 160]
    each property: [250, 60]
    statements hold: [500, 60]
  one statement:
    about: [0, -140]
    output: [0, 0]
    expected: [0, 140]
    name: [0, 280]
    judge: [250, 110]
    holds: [500, 110]
